#include <cmath>
#include <fstream>
#include <numeric>
#include <vector>

#include "apps/even_split.hpp"
#include "io/graph/graph.hpp"
#include "scratch.hpp"
#include "solvers/pagerank/pagerank.hpp"

namespace scfree::test {
namespace {

using pagerank::Progress;
using pagerank::Ranking;
using Values = std::vector<double>;

/// Relative to each rank.
template <class T>
constexpr double rounding = std::is_same_v<T, float> ? 1e-5 : 1e-13;

Values power_iteration(const io::Graph& graph, double damping, Index iterations) {
  const Index count = graph.vertex_count();
  const Values weights = graph.weights.empty() ? Values(graph.edge_count(), 1) : graph.weights;
  Values degrees(count);
  for (std::size_t i = 0; i < graph.ends.size(); i += 2) degrees[graph.ends[i]] += weights[i / 2];
  Values ranks(count, 1.0 / count);
  for (Index iteration = 0; iteration < iterations; ++iteration) {
    double dangling = 0;
    for (Index vertex = 0; vertex < count; ++vertex)
      dangling += degrees[vertex] == 0 ? ranks[vertex] : 0;
    Values next(count, (1 - damping) / count + damping * dangling / count);
    for (std::size_t i = 0; i < graph.ends.size(); i += 2) {
      if (weights[i / 2] == 0) continue;
      next[graph.ends[i + 1]] +=
          damping * ranks[graph.ends[i]] * weights[i / 2] / degrees[graph.ends[i]];
    }
    ranks = next;
  }
  return ranks;
}

double distance(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                            [](double x, double y) { return std::abs(x - y); });
}

template <class T>
void check_ranks(const Ranking<T>& ranking, const Values& expected) {
  const std::vector<T> found = ranking.ranks();
  REQUIRE(found.size() == expected.size());
  Values ratios;
  for (std::size_t i = 0; i < found.size(); ++i) ratios.push_back(found[i] / expected[i]);
  CHECK(greatest_difference(ratios, Values(ratios.size(), 1)) < rounding<T>);
}

/// The last number on each line.
Values published_ranks(std::string_view name) {
  std::ifstream file(public_data(name));
  Values ranks;
  for (std::string line; std::getline(file, line);)
    ranks.push_back(std::stod(line.substr(line.rfind(' ') + 1)));
  return ranks;
}

template <class T>
void check_published(Runtime& runtime) {
  const io::Graph ldbc =
      io::read_graph(public_data("graphs/ldbc/example-directed.e"),
                     {.vertices = public_data("graphs/ldbc/example-directed.v")});
  Ranking<T> twice(runtime, ldbc.vertex_count(), ldbc.ends);
  CHECK(twice.iterate({.iterations = 2}).iterations == 2);
  check_ranks(twice, published_ranks("graphs/ldbc/example-directed-PR"));

  const io::Graph karate = io::read_graph(public_data("graphs/karate.mtx"));
  Ranking<T> club(runtime, karate.vertex_count(), karate.ends);
  CHECK(club.iterate({.tolerance = 1e-6}).converged);
  CHECK(greatest_difference(club.ranks(), published_ranks("graphs/karate.matlab_pagerank.txt")) <
        1e-4);
}

template <class T>
void check_rmat(Runtime& runtime) {
  const io::Graph graph = io::rmat_graph(12, 8, 7, 1);
  const auto after = [&](Index iterations) { return power_iteration(graph, 0.9, iterations); };
  Ranking<T> ranking(runtime, graph.vertex_count(), graph.ends);
  check_ranks(ranking, after(0));

  std::vector<Index> reported;
  const Progress early = ranking.iterate(
      {.damping = 0.9, .iterations = 3, .tolerance = 1e-6, .on_progress = [&](const Progress& now) {
         reported.push_back(now.iterations);
       }});
  CHECK(reported == std::vector<Index>{1, 2, 3});
  CHECK(!early.converged);
  CHECK(std::abs(early.change - distance(after(3), after(2))) < rounding<T>);
  check_ranks(ranking, after(3));

  // It goes on from there, and stops at the first iteration that meets the tolerance.
  const Progress late = ranking.iterate({.damping = 0.9, .tolerance = 1e-4});
  const Index done = 3 + late.iterations;
  CHECK(late.converged);
  CHECK(distance(after(done), after(done - 1)) <= 1e-4);
  CHECK(distance(after(done - 1), after(done - 2)) > 1e-4);
  check_ranks(ranking, after(done));
  CHECK(ranking.iterate({.damping = 0.9, .tolerance = 1e-6}).converged);
}

/// With damping 1/2, each limit solves a small linear system.
template <class T>
void check_small_graphs(Runtime& runtime) {
  const auto check_limit = [&](const std::vector<int>& ends, const Values& expected) {
    INFO(expected.size(), " vertices, ", ends.size() / 2, " edges");
    Ranking<T> ranking(runtime, std::ssize(expected), ends);
    CHECK(ranking.iterate({.damping = 0.5, .iterations = 50}).iterations == 50);
    check_ranks(ranking, expected);
  };
  check_limit({0, 1}, {0.4, 0.6});
  check_limit({0, 1, 1, 1}, {0.25, 0.75});
  check_limit({0, 0, 0, 1, 1, 0}, {0.6, 0.4});
  check_limit({1, 1}, {0.25, 0.5, 0.25});
  check_limit({0, 0}, {1});
  check_limit({}, {1});
  check_limit({}, Values(5, 0.2));
}

/// A fifth of the weights are 0.
io::Graph weighted_rmat(int scale) {
  io::Graph graph = io::rmat_graph(scale, 8, 7, 1);
  for (Index edge = 0; edge < graph.edge_count(); ++edge)
    graph.weights.push_back(edge * edge % 95 % 5 * (1 + edge % 13));
  return graph;
}

template <class T>
void check_weighted(Runtime& runtime) {
  const io::Graph graph = weighted_rmat(11);
  Ranking<T> ranking(runtime, graph.vertex_count(), graph.ends, graph.weights);
  ranking.iterate({.iterations = 5});
  check_ranks(ranking, power_iteration(graph, 0.85, 5));

  // With damping 1/2 the centre has 4/9, and gives half of that away, in the ratio 1 : 3. Only the
  // ratio counts, even where the weights or their sum are beyond the range of `T`.
  for (const double unit : {1.0, 5e307, 5e-324}) {
    Ranking<T> star(runtime, 3, std::vector{0, 1, 0, 2, 1, 0, 2, 0},
                    Values{unit, 3 * unit, 1e-300, 7});
    star.iterate({.damping = 0.5, .iterations = 60});
    check_ranks(star, {4.0 / 9, 2.0 / 9, 3.0 / 9});
  }
}

template <class T>
void check_generated(Runtime& runtime) {
  check_rmat<T>(runtime);
  check_small_graphs<T>(runtime);
  check_weighted<T>(runtime);
}

TEST_CASE("the CPU gives the published ranks" * doctest::skip(lacks_public_data())) {
  on_cpu_in_both_precisions([]<class T>(Runtime& runtime, T) { check_published<T>(runtime); });
}

TEST_CASE("the CPU follows a serial power iteration on an R-MAT graph") {
  on_cpu_in_both_precisions([]<class T>(Runtime& runtime, T) { check_rmat<T>(runtime); });
}

TEST_CASE("the CPU ranks dangling vertices, self-loops and graphs with no edges") {
  on_cpu_in_both_precisions([]<class T>(Runtime& runtime, T) { check_small_graphs<T>(runtime); });
}

TEST_CASE("the CPU divides a vertex's rank by the weights of its edges") {
  on_cpu_in_both_precisions([]<class T>(Runtime& runtime, T) { check_weighted<T>(runtime); });
}

TEST_CASE("the CPU refuses weights that are negative, not finite or too few") {
  Runtime runtime({.device = Path::cpu, .cpu_threads = 1});
  const std::vector ends{0, 1, 1, 0};
  for (const double weight : {-1.0, HUGE_VAL, std::nan("")}) {
    check_throws<InputError>(
        [&] {
          Ranking<double>(runtime, 2, ends, Values{1, weight});
        },
        {"edge 1"});
  }
  check_throws<InputError>([&] { Ranking<double>(runtime, 2, ends, Values{1}); }, {"2 edges"});
}

TEST_CASE("the CPU refuses a damping above 1, and a graph with no vertices") {
  Runtime runtime({.device = Path::cpu, .cpu_threads = 1});
  check_throws<InputError>([&] { Ranking<double>(runtime, 2, {}).iterate({.damping = 1.5}); },
                           {"damping", "1.5"});
  check_throws<InputError>([&] { Ranking<double>(runtime, 0, {}); }, {"no vertices"});
}

TEST_CASE("devices give the published ranks" * doctest::skip(lacks_public_data())) {
  on_devices_evenly(check_published<float>);
}

TEST_CASE("devices rank an R-MAT graph and the small ones") {
  on_devices_evenly(check_generated<float>);
}

TEST_CASE("a device shares a graph with the CPU beside it") {
  for (const io::Graph& graph : {io::rmat_graph(13, 8, 3, 1), weighted_rmat(13)}) {
    on_cpu_and_device([&](Runtime& runtime) {
      Ranking<float> ranking(runtime, graph.vertex_count(), graph.ends, graph.weights);
      ranking.iterate({.iterations = 4});
      check_ranks(ranking, power_iteration(graph, 0.85, 4));
    });
  }
}

TEST_SUITE("gpu" * doctest::skip()) {
  TEST_CASE("a GPU ranks in both precisions, and in floats without its fast paths") {
    require_gpu();
    if (!lacks_public_data()) on_devices_evenly(check_published<double>);
    on_devices_evenly(check_generated<double>);
    on_devices_evenly(check_generated<float>);
    on_devices_evenly(check_generated<float>, modest_gpu);
  }
}

}  // namespace
}  // namespace scfree::test
