// Two ranks, of which the second has another GPU, and a far slower one.
#include <numeric>

#include "drivers/mocked.hpp"
#include "faults/small_runs.hpp"

namespace scfree::test {

SCFREE_FUNCTION(add_step, (In<int> step, InOut<int> sum, Sum<long> total), {
  sum[0] += step[0];
  emit(total, 0, sum[0]);
});

namespace {

class UnlikeRanks {
 public:
  UnlikeRanks() {
    REQUIRE(Cluster::world().size() == 2);
    if (Cluster::world().rank() == 0) return;
    setenv("MOCK_PROFILE", "amd", 1);
    setenv("MOCK_DELAY", "100", 1);
  }

  /// The slow rank's share of what `work` computes.
  static double slow_share(Runtime& runtime, const std::function<void()>& work) {
    const Report before = runtime.cluster_report();
    work();
    const Report after = runtime.cluster_report();
    const auto done_by = [&](std::size_t worker) {
      return static_cast<double>(after.workers.at(worker).elements -
                                 before.workers.at(worker).elements);
    };
    return done_by(3) / (done_by(1) + done_by(3));
  }
};

}  // namespace

TEST_SUITE("unlike ranks" * doctest::skip()) {
  TEST_CASE_FIXTURE(UnlikeRanks, "rows move to the faster rank, with their values") {
    constexpr int count = 200'003;
    Runtime runtime({.device = Path::discrete, .cpu_threads = 0});
    const auto steps = Array<int>::spread(runtime, count, 1, [](Range rows, std::span<int> values) {
      std::iota(values.begin(), values.end(), static_cast<int>(rows.begin));
    });
    auto sums = Array<int>::spread(runtime, count);
    long loops = 0;
    const auto loop = [&] {
      long total = 0;
      reduce(runtime, add_step, count, steps, sums, total);
      CHECK(total == ++loops * count * (count - 1) / 2);
    };
    CHECK(slow_share(runtime, loop) == doctest::Approx(0.5).epsilon(0.01));
    while (loops < 40 && slow_share(runtime, loop) > 0.4) {
    }
    CHECK(slow_share(runtime, loop) < 0.4);
    CHECK(std::ranges::equal(sums.gather(), steps.gather(), {}, {},
                             [&](int step) { return step * loops; }));
  }

  TEST_CASE_FIXTURE(UnlikeRanks, "meshes and particles are divided by the GPUs' speeds") {
    Runtime runtime({.device = Path::discrete, .cpu_threads = 0});
    CHECK(slow_share(runtime, [&] { CHECK(chains_mesh_loops(runtime)); }) < 0.4);
    CHECK(slow_share(runtime, [&] { CHECK(moves_particles(runtime)); }) < 0.4);
  }
}

}  // namespace scfree::test
