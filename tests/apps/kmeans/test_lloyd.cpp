// Seeding, stopping and empty clusters.
#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <map>
#include <set>

#include "reference.hpp"
#include "setups.hpp"
#include "solvers/kmeans/kmeans.hpp"
#include "solvers/kmeans/seeding.hpp"

namespace scfree::test {
namespace {

using doctest::Approx;
using Sizes = std::vector<Index>;

const auto ignore_progress = [](Index /*chosen*/) {};

/// Iterates until no centre moves, or the squared moves add up to at most `allowed_shift`.
int reference_iterations(const Points<double>& points, std::vector<double>& centres,
                         double allowed_shift) {
  for (int iterations = 1;; ++iterations) {
    const std::vector<double> means = reference_step(points, centres).means;
    double shift = 0;
    for (std::size_t i = 0; i < means.size(); ++i) shift += std::pow(means[i] - centres[i], 2);
    centres = means;
    if (shift <= allowed_shift) return iterations;
  }
}

TEST_CASE("the tolerance is a share of the mean variance, and at 0 waits for the labels") {
  // A grid of n values a step apart has the variance (n² − 1) / 12.
  constexpr int side = 40;
  Points<double> grid{{}, 2};
  for (int i = 0; i < side * side; ++i) {
    grid.values.insert(grid.values.end(), {1e3 + i % side, -1e3 + std::floor(i / double{side})});
  }
  const std::vector<double> first{1001.1, -998.3, 1003.7, -990.9, 1020.3, -997.1, 1009.9, -980.7};
  Runtime runtime({.device = Path::cpu});
  std::set<int> counts;
  for (const double tolerance : {0.0, 1e-3, 1e-2, 1e-1}) {
    std::vector<double> expected = first;
    const int iterations = reference_iterations(grid, expected, tolerance * (side * side - 1) / 12);
    const auto found = kmeans::cluster_from(runtime, grid.on(runtime), first,
                                            {.clusters = 4, .tolerance = tolerance});
    CHECK(found.iterations == iterations);
    CHECK(found.sse == Approx(reference_step(grid, expected).sse).epsilon(1e-10));
    counts.insert(iterations);
  }
  CHECK(counts.size() == 4);
}

TEST_CASE("a run ends with no empty cluster, at the means of its own labels") {
  Runtime runtime({.device = Path::cpu});
  CHECK(rc::check([&](unsigned seed, bool at_random) {
    const int clusters = *rc::gen::inRange(1, 12);
    const auto points =
        uniform_points<double>(*rc::gen::inRange(clusters, 200), *rc::gen::inRange(1, 6), seed);
    const auto found = kmeans::cluster(
        runtime, points.on(runtime),
        {.clusters = clusters,
         .seeding = at_random ? kmeans::Seeding::random : kmeans::Seeding::plus_plus,
         .seed = seed,
         .tolerance = 0});
    const ReferenceStep expected = reference_step(points, found.centres);
    RC_ASSERT(found.converged);
    RC_ASSERT(found.sizes == expected.sizes);
    RC_ASSERT(std::ranges::count(found.sizes, 0) == 0);
    RC_ASSERT(std::abs(found.sse - expected.sse) < 1e-11);
    for (std::size_t i = 0; i < found.centres.size(); ++i) {
      RC_ASSERT(std::abs(found.centres[i] - expected.means[i]) < 1e-12);
    }
  }));
}

TEST_CASE("the result describes the last centres, also when the iterations run out") {
  Runtime runtime({.device = Path::cpu});
  const auto points = uniform_points<double>(2000, 2, 1);
  for (const int limit : {0, 2}) {
    const auto found = kmeans::cluster(runtime, points.on(runtime), {.max_iterations = limit});
    CHECK(found.iterations == limit);
    CHECK(!found.converged);
    CHECK(found.sizes == reference_step(points, found.centres).sizes);
    CHECK(found.sse == Approx(reference_step(points, found.centres).sse).epsilon(1e-12));
  }
}

TEST_CASE("empty clusters move to the farthest different points") {
  const Points<float> points{{0, 1, 2, 50, 90, 90}};
  on_each(path_setups(), [&](Runtime& runtime) {
    const auto found =
        kmeans::cluster_from<float>(runtime, points.on(runtime), {1, -1e3, -2e3}, {.clusters = 3});
    CHECK(found.centres == std::vector<float>{1, 90, 50});
    CHECK(found.sizes == Sizes{3, 2, 1});
  });
}

TEST_CASE("k-means++ finds each of some small, distant islands, whatever their scale") {
  Points<double> points = uniform_points<double>(30'000, 1, 2);
  for (const int island : {1, 2, 3, 4}) points.values[island * 7001] += island * 1e5;
  on_each(path_setups(), [&](Runtime& runtime) {
    for (const double scale : {1e-100, 1e100}) {
      Array<double> scaled = points.on(runtime);
      for (double& value : scaled.write()) value *= scale;
      std::mt19937_64 random(0);
      std::set<long> islands;
      for (const double centre :
           kmeans::seed_plus_plus(runtime, scaled, 5, random, ignore_progress)) {
        islands.insert(std::lround(centre / scale / 1e5));
      }
      CHECK(islands == std::set<long>{0, 1, 2, 3, 4});
    }
  });
}

TEST_CASE("k-means++ still finds islands after an outlier that dwarfs them") {
  Runtime runtime({.device = Path::cpu});
  Points<double> points = uniform_points<double>(3000, 1, 2);
  points.values[10] = 1e37;
  points.values[20] = 1e5;
  points.values[30] = 2e5;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    CHECK(kmeans::cluster(runtime, points.on(runtime), {.clusters = 4, .seed = seed}).sse <
          3000 / 11.0);
  }
}

TEST_CASE("a centre that starts far outside the data ends at its mean") {
  Runtime runtime({.device = Path::cpu});
  const auto points = uniform_points<double>(200, 1, 2);
  const auto found =
      kmeans::cluster_from(runtime, points.on(runtime), {1e36}, {.clusters = 1, .tolerance = 0});
  CHECK(found.centres[0] == Approx(reference_step(points, {0.0}).means[0]).epsilon(1e-12));
}

TEST_CASE("k-means++ keeps the better of two draws by squared distance") {
  // After the centre 0, the weights of 1 and 3 are 1 and 9, and 1 is kept only if drawn twice.
  Runtime runtime({.device = Path::cpu, .cpu_threads = 1});
  const Array<float> points = Points<float>{{0, 1, 3}}.on(runtime);
  std::mt19937_64 random(0);
  std::map<std::vector<float>, double> counts;
  constexpr int runs = 60'000;
  for (int run = 0; run < runs; ++run) {
    ++counts[kmeans::seed_plus_plus(runtime, points, 2, random, ignore_progress)];
  }
  CHECK(counts[{0, 1}] == Approx(runs / 3.0 * 0.01).epsilon(0.25));
  CHECK(counts[{0, 3}] == Approx(runs / 3.0 * 0.99).epsilon(0.03));
}

TEST_CASE("random seeding takes different rows, each as often as any other") {
  Runtime runtime({.device = Path::cpu});
  const Array<float> points = Points<float>{{0, 1, 2, 3}}.on(runtime);
  std::mt19937_64 random(0);
  std::map<std::vector<float>, double> counts;
  for (int run = 0; run < 12'000; ++run) ++counts[kmeans::seed_at_random(points, 2, random)];
  CHECK(counts.size() == 6);
  for (const auto& [pair, count] : counts) CHECK(count == Approx(2000).epsilon(0.1));
}

TEST_CASE("restarts keep the best run") {
  Runtime runtime({.device = Path::cpu});
  const Array<double> points = uniform_points<double>(500, 2, 4).on(runtime);
  std::map<int, double> sse_of_run;
  const auto found = kmeans::cluster(
      runtime, points,
      {.clusters = 20, .restarts = 6, .on_progress = [&](const kmeans::Progress& progress) {
         sse_of_run[progress.restart] = progress.sse;
       }});
  std::set<double> sses;
  for (const auto& [run, sse] : sse_of_run) sses.insert(sse);
  CHECK(sses.size() == 6);
  CHECK(found.sse == *sses.begin());
}

TEST_CASE("more clusters than rows, and distances beyond the type, are refused") {
  Runtime runtime({.device = Path::cpu});
  for (const auto seeding : {kmeans::Seeding::plus_plus, kmeans::Seeding::random}) {
    const auto run = [&](const auto& points, int clusters) {
      return [&, points, clusters] {
        kmeans::cluster(runtime, points.on(runtime), {.clusters = clusters, .seeding = seeding});
      };
    };
    check_throws<InputError>(run(Points<float>{{1, 2}}, 8), {"8 clusters", "2 rows"});
    check_throws<InputError>(run(Points<float>{{0, 1e30F, 3e30F}}, 2),
                             {"large", "`precision=f64`"});
    check_throws<InputError>(run(Points<float>{{0, 1e-30F, 3e-30F}}, 2),
                             {"small", "`precision=f64`"});
    check_throws<InputError>(run(Points<double>{{0, 1e-200, -1e-200}}, 2), {"scale the values up"});
    check_throws<InputError>(run(Points<double>{{0, 1e200, 3e200}}, 2), {"scale the values down"});
  }
}

}  // namespace
}  // namespace scfree::test
