#pragma once

#include <exception>
#include <string>

#include "base/clock.hpp"
#include "codegen/kernel.hpp"
#include "device/device.hpp"
#include "schedule/worker.hpp"

namespace scfree::detail {

/// A plan takes more than the device gives its built kernel, which is at most `limits`.
struct Misfit : std::exception {
  explicit Misfit(GroupLimits smaller) : limits(smaller) {}

  GroupLimits limits;
};

/// A kernel, built and ready to serve mailboxes.
struct CompiledKernel {
  /// Builds `plan`, and launches it with nothing to do: some drivers compile only then. It uses no
  /// queue or mailbox of the device's, so it may run beside the master. Throws `Misfit`.
  CompiledKernel(const Device& device, Capabilities planned_for, const KernelPlan& plan,
                 const std::string& subject);

  /// Of `slots` groups that run it. `master_spins` says whether the master has a core to itself.
  WorkerTraits traits(const Device& device, int slots, bool master_spins) const;

  Capabilities limits;  ///< The device's, with the `group` that it was written for.
  cl::Kernel kernel;
  std::uint64_t digest;  ///< Of its source.
  std::vector<KernelArgument> arguments;
  int group_size;
  int max_groups;
  Index full_task;
  double launch_overhead = infinite;  ///< Seconds that an empty launch took.
  double build_seconds = 0;

  const FixedCase* fixed_case;
  bool is_verified = false;  ///< As far as it ever can be.
  Index verifications = 0;   ///< How often that has been asked for.

 private:
  void check_fit(const KernelPlan& plan) const;
  void time_empty_launches(const Device& device);
};

}  // namespace scfree::detail
