// The automatic path, which recruits only GPUs. Without one these cases are skipped.
#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>

#include <scfree/scfree.hpp>

#include "setups.hpp"

using namespace scfree::test;
using scfree::Report;
using scfree::Runtime;

namespace {

constexpr int only_on_the_host = 1;

SCFREE_FUNCTION(count, (Sum<int> sum), { emit(sum, 0, 1); });
SCFREE_FUNCTION(count_in_doubles, (Sum<int> sum), { emit(sum, 0, (int)(double)1); });
SCFREE_FUNCTION(count_on_the_host, (Sum<int> sum), { emit(sum, 0, only_on_the_host); });

/// Runs loops until a device has worked or been left out.
template <class Function>
Report run_until_decided(Runtime& runtime, const Function& function) {
  constexpr long elements = 50'000'000;
  const std::size_t notes = runtime.report().notes.size();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  for (;;) {
    long sum = 0;
    scfree::reduce(runtime, function, elements, sum);
    REQUIRE(sum == elements);
    Report report = runtime.report();
    if (report.notes.size() > notes || on_devices(report, &scfree::WorkerReport::tasks) > 0)
      return report;
    REQUIRE(std::chrono::steady_clock::now() < deadline);
  }
}

}  // namespace

TEST_CASE("a GPU joins the loops that it can run, and is left out of the others with a note") {
  if (std::ranges::count(scfree::list_devices(), "gpu", &scfree::DeviceInfo::type) == 0) {
    MESSAGE("skipped: there is no GPU");
    return;
  }
  Runtime runtime({.device = scfree::Path::automatic, .disable = {{scfree::Feature::f64}}});
  CHECK(run_until_decided(runtime, count_in_doubles).notes.at(0).find("no f64") !=
        std::string::npos);
  CHECK(run_until_decided(runtime, count_on_the_host).notes.at(1).find("only_on_the_host") !=
        std::string::npos);
  CHECK(on_devices(run_until_decided(runtime, count), &scfree::WorkerReport::tasks) > 0);
}
