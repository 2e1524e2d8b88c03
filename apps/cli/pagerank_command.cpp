// scfree pagerank
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>

#include <scfree/error.hpp>

#include "cli/graph_flags.hpp"
#include "cli/layout.hpp"
#include "cli/whole_input.hpp"
#include "io/graph/graph.hpp"
#include "plot/ranking.hpp"
#include "solvers/pagerank/pagerank.hpp"

namespace scfree::cli {
namespace {

using plot::RankedVertex;

constexpr int example_vertices = 1 << 16;
constexpr int example_edges_per_vertex = 16;
constexpr double usual_tolerance = 1e-6;
constexpr int usual_iterations = 1000;

struct PagerankFlags {
  double damping = pagerank::Settings().damping;
  int iterations = -1;      ///< Negative unless it is given.
  int max_iterations = -1;  ///< The same.
  double tolerance = -1;    ///< The same.
  std::uint64_t seed = 0;
  int top = 10;
  std::string output;
  WholeInputFlags input;
  GraphFlags graph;
  SolverFlags driver;

  void declare(Flags& flags) {
    flags.number("--damping", 0.0, "The chance of following an edge", damping);
    flags.number("--iterations", 0, "Exactly so many, or with --tolerance the most", iterations);
    flags.number("--max-iterations", 0,
                 fmt::format("The most iterations (default: {})", usual_iterations),
                 max_iterations);
    flags.number("--tolerance", 0.0,
                 fmt::format("Stop at this L1 change of the ranks (default: {})", usual_tolerance),
                 tolerance);
    input.declare(flags, "Matrix Market or an edge list",
                  fmt::format("The example's vertices, rounded up to a power of 2 (default: {})",
                              example_vertices));
    flags.number<std::uint64_t>("--seed", 0, "Seeds the example", seed);
    graph.declare(flags);
    input.declare_layout(flags);
    flags.section("Output");
    flags.number("--top", 0, "How many of the highest vertices to list", top);
    flags.text("-o,--output", "OUT.csv", "Write each vertex's rank", output);
    driver.declare(flags, "Draw the ranks in order, and name the highest");
  }

  void check() const {
    input.check();
    if (iterations >= 0 && max_iterations >= 0)
      throw InputError("give --iterations or --max-iterations, not both");
    if (damping > 1)
      throw InputError(fmt::format("--damping must be from 0 to 1, not {}", damping));
    graph.check(!input.file.empty());
    driver.check_outputs(std::array{input.file, graph.vertices}, std::array{output},
                         [](const std::string& file) { check_output(file, "-o", ".csv"); });
  }

  pagerank::Settings settings() const {
    const int most = std::max(iterations, max_iterations);
    pagerank::Settings settings{.damping = damping,
                                .iterations = most >= 0 ? most : usual_iterations};
    if (iterations < 0) settings.tolerance = usual_tolerance;
    if (tolerance >= 0) settings.tolerance = tolerance;
    return settings;
  }
};

io::Graph graph_of(Driver& driver, const PagerankFlags& flags) {
  const std::string path = input_path(driver, flags.input.file);
  if (!path.empty()) {
    io::GraphOptions options = flags.graph.options();
    options.vertices = input_path(driver, flags.graph.vertices);
    options.text = flags.input.text;
    options.threads = driver.threads();
    io::Graph graph = driver.reading([&] { return io::read_graph(path, options); });
    driver.console().notes(graph.notes);
    return graph;
  }
  const unsigned vertices =
      flags.input.example_size > 0 ? flags.input.example_size : example_vertices;
  const int scale = std::max(1, static_cast<int>(std::bit_width(vertices - 1)));
  io::Graph graph = driver.reading([&] {
    return io::rmat_graph(scale, example_edges_per_vertex, flags.seed, driver.threads());
  });
  driver.console().note(fmt::format(
      "no file was given, so this is a generated example: an R-MAT graph of {} vertices",
      grouped(Index{1} << scale)));
  return graph;
}

/// Of equal ranks, the lower id or name comes first.
std::vector<RankedVertex> highest(const io::Graph& graph, std::span<const double> ranks,
                                  Index count) {
  std::vector<int> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  count = std::min(count, std::ssize(order));
  std::partial_sort(order.begin(), order.begin() + count, order.end(), [&](int a, int b) {
    return ranks[a] != ranks[b] ? ranks[a] > ranks[b] : a < b;
  });
  std::vector<RankedVertex> top;
  for (const int vertex : std::span(order).first(count))
    top.push_back({graph.label(vertex), ranks[vertex]});
  return top;
}

struct Ranked {
  Index vertices = 0;
  Index edges = 0;
  bool has_names = false;
  bool has_weights = false;
  pagerank::Progress progress{};
  std::vector<RankedVertex> top{};
  double setup_seconds = 0;
  double iterating_seconds = 0;
};

std::string describe(const PagerankFlags& flags, const Ranked& outcome) {
  return fmt::format("{} {} and {}, damping {}, in {}", grouped(outcome.vertices),
                     outcome.vertices == 1 ? "vertex" : "vertices",
                     counted(outcome.edges, outcome.has_weights ? "weighted edge" : "edge"),
                     flags.damping, flags.input.precision_name());
}

std::string summary_of(const PagerankFlags& flags, const Ranked& outcome) {
  const pagerank::Progress& progress = outcome.progress;
  std::string summary = describe(flags, outcome) + '\n';
  if (flags.settings().tolerance)
    summary += progress.converged ? "converged after " : "not converged after ";
  summary += counted(progress.iterations, "iteration");
  if (progress.iterations > 0) summary += fmt::format(", last L1 change {:.3g}", progress.change);
  summary += fmt::format("\nset-up {}, iterating {}\n", duration(outcome.setup_seconds),
                         duration(outcome.iterating_seconds));
  if (outcome.top.empty()) return summary;
  std::vector<Line> lines{{"place", "vertex", "rank"}};
  for (const auto& [label, rank] : outcome.top)
    lines.push_back({std::to_string(lines.size()), label, fmt::format("{:#.6g}", rank)});
  return fmt::format("{}\n{}", summary, tabulate(lines));
}

Json json_of(const PagerankFlags& flags, const Ranked& outcome) {
  Json top = Json::array();
  for (const auto& [label, rank] : outcome.top) {
    const Json vertex = outcome.has_names ? Json(label) : Json(std::stoull(label));
    top.push_back({{"vertex", vertex}, {"rank", rank}});
  }
  return {
      {"vertices", outcome.vertices},
      {"edges", outcome.edges},
      {"weighted", outcome.has_weights},
      {"precision", flags.input.precision_name()},
      {"damping", flags.damping},
      {"iterations", outcome.progress.iterations},
      {"residual", outcome.progress.change},
      {"converged", outcome.progress.converged},
      {"top", top},
      {"phase_seconds", {{"setup", outcome.setup_seconds}, {"solve", outcome.iterating_seconds}}}};
}

/// Frees the graph's edges once the solver has its part, and all of it except on the leading rank,
/// which alone gets the ranks.
template <class T>
std::vector<double> rank_vertices(Driver& driver, const PagerankFlags& flags, io::Graph& graph,
                                  Ranked& outcome) {
  driver.console().status("setting up");
  std::optional<pagerank::Ranking<T>> ranking;
  Phase setup(driver);
  setup.run(
      [&] { ranking.emplace(driver.runtime(), graph.vertex_count(), graph.ends, graph.weights); });
  outcome.setup_seconds = setup.seconds();
  graph.ends = std::vector<int>();
  graph.weights = std::vector<double>();
  if (!driver.leads()) graph = io::Graph();

  pagerank::Settings settings = flags.settings();
  settings.on_progress = [&](const pagerank::Progress& now) {
    driver.console().progress("iterating", now.iterations, settings.iterations,
                              fmt::format("change {:.3g}", now.change));
  };
  Phase iterating(driver);
  iterating.run([&] { outcome.progress = ranking->iterate(settings); });
  outcome.iterating_seconds = iterating.seconds();

  const std::vector<T> ranks = driver.solving([&] { return ranking->ranks(); });
  if (!driver.leads()) return {};
  return {ranks.begin(), ranks.end()};
}

void run(const PagerankFlags& flags) {
  flags.check();
  Driver driver(flags.driver);
  io::Graph graph = graph_of(driver, flags);
  Ranked outcome{.vertices = graph.vertex_count(),
                 .edges = graph.edge_count(),
                 .has_names = !graph.names.empty(),
                 .has_weights = !graph.weights.empty()};
  const std::vector<double> ranks = flags.input.f32()
                                        ? rank_vertices<float>(driver, flags, graph, outcome)
                                        : rank_vertices<double>(driver, flags, graph, outcome);
  outcome.top = highest(graph, ranks, flags.top);

  if (!flags.output.empty() && driver.leads()) {
    driver.console().status("writing");
    io::write_ranks(flags.output, graph, ranks);
  }
  if (!flags.driver.plot.empty()) {
    driver.write_plot([&] {
      return plot::draw_ranking(
          {title_of(flags.input), describe(flags, outcome), ranks, outcome.top});
    });
  }
  if (flags.settings().tolerance && !outcome.progress.converged) {
    driver.console().note(
        fmt::format("the ranks did not converge in {}; raise --iterations or --tolerance{}",
                    counted(outcome.progress.iterations, "iteration"),
                    flags.input.f32() ? ", or pass --precision f64" : ""));
  }
  driver.report(json_of(flags, outcome), summary_of(flags, outcome));
}

}  // namespace

Command pagerank_command() {
  const auto values = std::make_shared<PagerankFlags>();
  return {"pagerank", "Rank the vertices of a graph", "links.txt -o ranks.csv",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
