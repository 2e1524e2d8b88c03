#pragma once

#include <string>

#include "codegen/kernel.hpp"
#include "device/device.hpp"
#include "schedule/worker.hpp"

namespace scfree::detail {

/// A kernel, built and ready to serve mailboxes.
struct CompiledKernel {
  /// Builds `plan`, and launches it with nothing to do: some drivers compile only then. It uses no
  /// queue or mailbox of the device's, so it may run beside the master.
  CompiledKernel(const Device& device, const KernelPlan& plan, const std::string& subject);

  /// Of `slots` groups that run it. `master_spins` says whether the master has a core to itself.
  WorkerTraits traits(const Device& device, int slots, bool master_spins) const;

  cl::Kernel kernel;
  std::vector<KernelArgument> arguments;
  int group_size;
  Index full_task;
  double launch_overhead;  ///< Seconds that an empty launch took.
  bool is_lesser = false;  ///< Whether it took the plan's `lesser_options`.

 private:
  bool try_build(const Device& device, const KernelPlan& plan, const std::string& subject);
  void build(const Device& device, const KernelPlan& plan, const std::string& subject,
             const std::string& options);
  void time_empty_launches(const Device& device);
};

}  // namespace scfree::detail
