// Each pattern against a serial loop, on whatever driver the environment gives.
#include <numeric>

#include "faults/small_runs.hpp"
#include "setups.hpp"

namespace scfree::test {

SCFREE_STRUCT(Extremes, {
  int least;
  int greatest;
  int count;
});
SCFREE_OPERATION(Widen, Extremes, (Extremes{1 << 30, -(1 << 30), 0}), {
  Extremes both = {min(a.least, b.least), max(a.greatest, b.greatest), a.count + b.count};
  return both;
});
SCFREE_FUNCTION(survey, (In<int> x, Reduce<Widen> few, Reduce<Widen> many, Max<long> last), {
  const Extremes one = {x[0], x[0], 1};
  emit(few, x[0] % keys(few), one);
  emit(many, x[0] % keys(many), one);
  emit(last, 0, element);
});

namespace {

bool combines_under_locks(Runtime& runtime) {
  constexpr int count = 60'000;
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector few(3, Widen::identity);
  std::vector many(6000, Widen::identity);
  long last = 0;
  reduce(runtime, survey, count, numbers, few, many, last);
  const auto is_right = [](const std::vector<Extremes>& totals) {
    const auto keys = static_cast<int>(totals.size());
    return std::ranges::all_of(totals, [keys, key = 0](const Extremes& total) mutable {
      return total.least == key && total.greatest == count - keys + key++ &&
             total.count == count / keys;
    });
  };
  return is_right(few) && is_right(many) && last == count - 1;
}

void check_every_pattern(const std::vector<Setup>& setups) {
  for (const auto run : {chains_reductions, updates_in_place, combines_under_locks, chains_sweeps,
                         chains_mesh_loops, moves_particles, runs_each_task_once}) {
    on_each(setups, [&](Runtime& runtime) {
      CHECK(run(runtime));
      for (const std::string& note : runtime.report().notes)
        CHECK_MESSAGE(note.find("some are copied") != note.npos, note);
    });
  }
}

}  // namespace

TEST_CASE("every pattern is right on both paths, alone and beside the CPU") {
  check_every_pattern(
      with(device_setups("", Transport::automatic), &Options::scheduler, Scheduler::static_even));
}

TEST_SUITE("two platforms" * doctest::skip()) {
  TEST_CASE("devices of two platforms and the CPU share every pattern") {
    std::vector<int> indices;
    std::string platform;
    for (const DeviceInfo& device : list_devices()) {
      if (device.type == "cpu" && std::exchange(platform, device.platform) != device.platform)
        indices.push_back(device.index);
    }
    REQUIRE(indices.size() == 2);
    for (const Path path : {Path::fused, Path::discrete}) {
      const Options options{.device = path,
                            .cpu_threads = 1,
                            .opencl_device = indices,
                            .scheduler = Scheduler::static_even};
      check_every_pattern({{"two platforms", options}});
      for (const FixedCase& fixed : skeleton_cases()) {
        INFO(std::string(fixed.name));
        Runtime cpu({.device = Path::cpu});
        Runtime all(options);
        CHECK(fixed.run(all, 4) == fixed.run(cpu, 4));
        for (const WorkerReport& worker : all.report().workers) CHECK(worker.elements > 0);
      }
    }
  }
}

}  // namespace scfree::test
