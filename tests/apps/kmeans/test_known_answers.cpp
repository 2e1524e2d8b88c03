// Published and closed-form answers, on every path and transport.
#include <doctest/doctest.h>

#include "reference.hpp"
#include "scratch.hpp"
#include "setups.hpp"
#include "solvers/kmeans/kmeans.hpp"

namespace scfree::test {
namespace {

using doctest::Approx;
using Sizes = std::vector<Index>;

template <class T>
void check_iris(const std::vector<Setup>& setups, double tolerance) {
  const Points<T> iris = public_points<T>("tables/iris.csv");
  std::vector<T> first;
  for (const int row : {0, 50, 100}) {
    std::copy_n(&iris.values[4 * row], 4, std::back_inserter(first));
  }
  on_each(setups, [&](Runtime& runtime) {
    const auto found = kmeans::cluster_from(runtime, iris.on(runtime), first, {.clusters = 3});
    CHECK(found.sse == Approx(78.851441426146).epsilon(tolerance));
    CHECK(found.sizes == Sizes{50, 62, 38});
    CHECK(found.converged);
  });
}

/// The SSE and the sizes are scikit-learn's, on Fisher's data of 1936.
TEST_CASE("iris, from rows 0, 50 and 100" * doctest::skip(lacks_public_data())) {
  check_iris<double>(all_setups(Needs::f64), 1e-12);
  check_iris<float>(device_setups("modest", Transport::automatic, modest_gpu), 1e-6);
}

void check_long_sums(Runtime& runtime) {
  constexpr Index rows = 20'000'000;
  Array<float> points(runtime, rows);
  const std::span<float> values = points.write();
  for (Index row = 1; row < rows; row += 2) values[row] = 2;
  const auto found =
      kmeans::cluster_from<float>(runtime, points, {0}, {.clusters = 1, .max_iterations = 1});
  CHECK(found.centres == std::vector<float>{1});
  CHECK(found.sizes == Sizes{rows});
  CHECK(found.sse == rows);
}

void check_no_cancellation(Runtime& runtime) {
  const Points<float> points{{-3.0002F, -2.9998F, 2.9998F, 3.0002F}};
  const auto found = kmeans::cluster_from<float>(runtime, points.on(runtime), {-3.0002F, 3.0002F},
                                                 {.clusters = 2});
  CHECK(found.sse == Approx(1.6e-7).epsilon(0.01).scale(0));
}

void check_duplicates(Runtime& runtime) {
  const Points<float> points{{0, 0, 1, 1}};
  const auto found = kmeans::cluster_from<float>(runtime, points.on(runtime), {0, 1, 1},
                                                 {.clusters = 3, .tolerance = 0});
  CHECK(found.centres == std::vector<float>{0, 1, 1});
  CHECK(found.sizes == Sizes{2, 2, 0});
  CHECK(found.sse == 0);
  CHECK(found.iterations == 1);
  CHECK(found.converged);
}

TEST_CASE("sums do not stall at 2^24, distances do not cancel, and duplicates stop at once") {
  on_each(all_setups(), [](Runtime& runtime) {
    for (const auto check : {check_long_sums, check_no_cancellation, check_duplicates}) {
      const Index before = on_devices(runtime.report(), &WorkerReport::tasks);
      check(runtime);
      if (runtime.report().workers.front().slots > 0) continue;
      CHECK(on_devices(runtime.report(), &WorkerReport::tasks) > before);
    }
  });
}

}  // namespace
}  // namespace scfree::test
