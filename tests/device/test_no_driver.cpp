// A machine without an OpenCL driver. The loader looks for drivers once, so this is a program of
// its own.
#include <doctest/doctest.h>

#include <cstdint>

#include <scfree/scfree.hpp>

#include "scratch.hpp"
#include "setups.hpp"

using namespace scfree::test;
using scfree::DeviceError;
using scfree::Path;
using scfree::Runtime;

namespace {

struct NoDriver {
  ScratchFolder empty;
  ScopedVariable vendors{"OCL_ICD_VENDORS", empty.path().c_str()};
  ScopedVariable libraries{"OCL_ICD_FILENAMES", nullptr};
};

}  // namespace

SCFREE_FUNCTION(add_numbers, (Sum<long> sum), { emit(sum, 0, element + 1); });

TEST_CASE_FIXTURE(NoDriver, "no device is listed") { CHECK(scfree::list_devices().empty()); }

TEST_CASE_FIXTURE(NoDriver, "cpu and auto run on the cores") {
  for (const Path path : {Path::cpu, Path::automatic}) {
    Runtime runtime({.device = path});
    std::int64_t sum = 0;
    scfree::reduce(runtime, add_numbers, 1000, sum);
    CHECK(sum == 500'500);
    const scfree::Report report = runtime.report();
    REQUIRE(report.workers.size() == 1);
    CHECK(report.workers[0].elements == 1000);
  }
}

TEST_CASE_FIXTURE(NoDriver, "asking for a device fails, and says what to install") {
  for (const scfree::Options& options : {scfree::Options{.device = Path::fused},
                                         {.device = Path::discrete},
                                         {.opencl_device = std::vector{0}}}) {
    check_throws<DeviceError>([&] { const Runtime runtime(options); },
                              {"no OpenCL device", "install", "pocl-opencl-icd", "`device=cpu`"});
  }
}

TEST_CASE_FIXTURE(NoDriver, "auto without CPU threads fails, since nothing could run a loop") {
  check_throws<DeviceError>([] { const Runtime runtime({.cpu_threads = 0}); }, {"no worker"});
}
