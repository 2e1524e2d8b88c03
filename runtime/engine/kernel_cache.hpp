#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "engine/kernel_fitter.hpp"
#include "engine/load_balancer.hpp"
#include "workers/device_context.hpp"

namespace scfree::detail {

/// How fast each worker runs one kernel.
struct WorkerSpeeds {
  Speed master_slot;
  Speed threads;
  std::map<const CompiledKernel*, Speed> devices;
};

/// What is kept of one kernel from pass to pass.
struct KernelStats {
  std::map<const DeviceContext*, KernelFitter> builds;
  std::set<const DeviceContext*> left_out;
  WorkerSpeeds speeds;
  double seconds = 0;       ///< Spent in its passes.
  bool is_checked = false;  ///< Against the language's rules, and those of reproducible mode.
  std::optional<std::vector<std::size_t>> cleared_outputs;  ///< By position: those that need zeros.
  std::set<std::string>
      specializations;  ///< The values of its integers that have been compiled in.
};

/// How a kernel's loops are divided on a domain of one shape, if its data does not decide that.
struct Partitioning {
  LoadBalancer workers;
  LoadBalancer ranks;
  int cpu_steps = 0;  ///< In a pass; 0 until that is planned.
  std::map<const DeviceContext*, Index> device_passes{};
};

/// A program of the runtime's own, on one device.
struct UtilityProgram {
  cl::Program program;
  std::map<std::string, cl::Kernel> kernels;
};

/// What has been built and measured, by the hash of all that it depends on.
struct KernelCache {
  KernelStats& stats_of(const Kernel& kernel) { return stats[kernel.id.value()]; }

  std::unordered_map<std::uint64_t, KernelStats> stats;
  std::unordered_map<std::uint64_t, Partitioning> partitionings;
  std::unordered_map<std::uint64_t, UtilityProgram> utilities;
};

}  // namespace scfree::detail
