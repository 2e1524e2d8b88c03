// Times a process from `main` to a bare OpenCL context on the first GPU, or to the result of a
// first loop on the workers that the SCFREE_ variables choose.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <scfree/scfree.hpp>

#include "timing.hpp"

namespace scfree::bench {
namespace {

SCFREE_FUNCTION(add_up, (In<float> x, Sum<float> total), { emit(total, 0, x[0]); });

void time_start(const std::vector<std::string>& arguments) {
  const double start = now();
  const auto report = [start] { fmt::print("{{\"seconds\": {:.4g}}}\n", now() - start); };
  if (arguments[0] == "context") {
    const cl::Context context(CL_DEVICE_TYPE_GPU);
    const cl::CommandQueue queue(context);
    return report();
  }
  Runtime runtime;
  double total = 0;
  reduce(runtime, add_up, 1000, std::vector(1000, 1.0F), total);
  if (total != 1000) throw std::runtime_error("the sum is wrong");
  report();
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  return scfree::bench::run_program("bench_start context|loop", argc, argv,
                                    scfree::bench::time_start);
}
