// A MEX function: the elements that devices have run so far, or the CPU if SCFREE_DEVICE is cpu.
// Its further results are this rank, from 0, and the number of ranks.
#include <cstdlib>
#include <scfree/detail/mex.hpp>

// NOLINTNEXTLINE(readability-identifier-naming)
void mexFunction(int wanted, mxArray** outputs, int /*count*/, const mxArray** /*inputs*/) {
  const char* const path = std::getenv("SCFREE_DEVICE");
  const std::string_view kind =
      path == nullptr || std::string_view(path) == "cpu" ? "cpu" : "opencl";
  scfree::Index sum = 0;
  for (const scfree::WorkerReport& worker : scfree::translated::runtime().report().workers)
    sum += worker.kind == kind ? worker.elements : 0;
  outputs[0] = mxCreateDoubleScalar(static_cast<double>(sum));
  const scfree::Cluster& cluster = scfree::translated::runtime().cluster();
  if (wanted > 1) outputs[1] = mxCreateDoubleScalar(cluster.rank());
  if (wanted > 2) outputs[2] = mxCreateDoubleScalar(cluster.size());
}
