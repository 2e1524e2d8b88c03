// What a driver copies, as the mock counts it.
#include "drivers/mocked.hpp"

namespace scfree::test {
namespace {

struct Copies {
  Index by_the_layer;
  Index in_the_report;
};

/// Of a second run, so that those of start-up and of verification are left out.
Copies copies_of(const FixedCase& fixed, const Options& options) {
  Runtime cpu({.device = Path::cpu});
  const std::vector<double> expected = fixed.run(cpu, 1);
  Runtime runtime(options);
  const auto counts = [&] {
    return Copies{array_bytes_copied(), on_devices(runtime.report(), &WorkerReport::bytes_copied)};
  };
  CHECK(fixed.run(runtime, 1) == expected);
  const Copies before = counts();
  CHECK(fixed.run(runtime, 1) == expected);
  for (const WorkerReport& worker : runtime.report().workers) CHECK(worker.elements > 0);
  return {counts().by_the_layer - before.by_the_layer,
          counts().in_the_report - before.in_the_report};
}

}  // namespace

TEST_CASE("an integrated GPU copies no array on the fused path, and the report has every copy") {
  for (const FixedCase& fixed : skeleton_cases()) {
    for (const Path path : {Path::fused, Path::discrete}) {
      INFO(std::string(fixed.name).append(path == Path::fused ? ", fused" : ", discrete"));
      const Copies copies =
          copies_of(fixed, {.device = path, .cpu_threads = 2, .scheduler = Scheduler::static_even});
      CHECK(copies.by_the_layer == copies.in_the_report);
      // A batch's two tables go to its cache on any path.
      const Index table_bytes = fixed.name == "batch" ? (37 + 64) * sizeof(float) : 0;
      CHECK((copies.by_the_layer == table_bytes) ==
            (path == Path::fused && mocked_profile().unified_memory));
    }
  }
}

TEST_CASE("the start-up test finds which buffers are in place") {
  const mock::Profile& profile = mocked_profile();
  CHECK(list_devices().at(0).zero_copy == (!profile.unified_memory         ? "none"
                                           : profile.address_alignment > 0 ? "wrapped"
                                                                           : "allocated"));
}

}  // namespace scfree::test
