#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/context.hpp"
#include "engine/cross_check.hpp"

namespace scfree::detail {

/// A device whose program for a kernel is built.
struct ReadyDevice {
  DeviceContext* device;
  CompiledKernel* kernel;
  Speed* speed;
  int slots;  ///< The most work-groups that it may run at once.

  WorkerTraits traits(bool master_spins = false) const {
    return kernel->traits(*device, slots, master_spins);
  }
};

/// Decides which devices take part in a loop. Devices that were asked for, or that the kernel
/// cannot do without, are started and their programs built at once, as are all for a static split.
/// Others are started, and built for, in the background, once the work seen is about what that
/// costs; they join when they are ready.
class DeviceSelector {
 public:
  struct Constraints {
    /// For a loop that changes values in place: what must be recording before a device takes part.
    const RecoveryLog* log = nullptr;
    /// It then waits for every program too, which costs less than moving the data.
    bool data_is_on_devices = false;
    WorkerSpeeds* speeds = nullptr;  ///< In place of the kernel's.
  };

  /// Throws `InputError` for a function that has no single meaning.
  DeviceSelector(Context& context, const Kernel& kernel, Constraints constraints);

  KernelStats& stats() const { return *stats_; }
  WorkerSpeeds& speeds() const {
    return constraints_.speeds != nullptr ? *constraints_.speeds : stats_->speeds;
  }

  /// Whether more devices may yet become ready.
  bool expects_more() const { return !waits_ && kernel_->has_device_code(); }

  /// Runs some of the work on the CPU and on a device.
  using Trial = std::function<CrossCheck(const DeviceContext&, CompiledKernel&)>;

  /// Returns the devices that have become ready, for work that looks to take `seconds`.
  std::span<const ReadyDevice> select(double seconds, const Trial& trial);
  /// The loop has ended, and its timing goes into the choice of group sizes.
  void end_loop();
  /// All that it has returned.
  std::span<const ReadyDevice> ready() const { return ready_; }

  /// For a pass on some of those. Throws `InputError` if nothing can run the kernel.
  CorePlan plan_cores(std::span<const ReadyDevice> working) const;

 private:
  void check_workers_left() const;
  void leave_out_on_error(const DeviceContext& device, const std::function<void()>& step) const;
  KernelFitter& fitter_for(const DeviceContext& device) const;
  CompiledKernel* finished_build(DeviceContext& device, const Trial& trial);

  Context* context_;
  const Kernel* kernel_;
  Constraints constraints_;
  KernelStats* stats_;
  bool needs_devices_;
  bool waits_;
  std::vector<ReadyDevice> ready_;
  std::vector<std::pair<Index, double>> before_;  // Their elements and busy seconds by then.
};

}  // namespace scfree::detail
