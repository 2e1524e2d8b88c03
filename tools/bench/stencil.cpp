// Times steps of Jacobi in 2-D or of the heat equation in 3-D, on a grid that stays where it is.
// The SCFREE_ variables choose the workers.
#include <sys/resource.h>

#include <scfree/scfree.hpp>

#include "solvers/stencils/stencils.hpp"
#include "stencil_work.hpp"

namespace scfree::bench {
namespace {

template <class T>
void measure(const StencilWork& work) {
  Runtime runtime;
  Grid<T> grid(runtime, std::vector<Index>(work.dimensions, work.side),
               [](Range cells, std::span<T> values) {
                 for (Index cell = cells.begin; cell < cells.end; ++cell)
                   values[cell - cells.begin] = first_value<T>(cell);
               });
  const auto run = [&] {
    work.dimensions == 2 ? (void)stencils::jacobi(runtime, grid, {.steps = work.steps})
                         : stencils::heat(runtime, grid, work.steps, Boundary::fixed, heat_alpha);
  };
  run();
  const std::vector<T> sample =
      grid.gather({work.sampled_cell(), work.sampled_cell() + sample_size});
  const double seconds = median_seconds_of(run);

  Index on_devices = 0;
  Index elements = 0;
  Index bytes_copied = 0;
  for (const WorkerReport& worker : runtime.cluster_report().workers) {
    on_devices += worker.kind == "opencl" ? worker.elements : 0;
    elements += worker.elements;
    bytes_copied += worker.bytes_copied;
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (runtime.cluster().rank() > 0) return;
  fmt::print(
      R"({{"rate": {:.4g}, "device_share": {:.3f}, "bytes_copied": {}, "peak_bytes": {}, "answer": [{}]}})"
      "\n",
      work.rate(seconds), static_cast<double>(on_devices) / static_cast<double>(elements),
      bytes_copied, usage.ru_maxrss << 10, fmt::join(sample, ", "));
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program("bench_stencil jacobi|heat f32|f64 SIDE STEPS", argc, argv,
                     [](const auto& arguments) {
                       const StencilWork work(arguments);
                       work.doubles ? measure<double>(work) : measure<float>(work);
                     });
}
