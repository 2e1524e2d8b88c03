#pragma once

#include <functional>
#include <vector>

#include "codegen/kernel.hpp"
#include "engine/context.hpp"

namespace scfree::detail {

/// A device whose kernel for a routine is built.
struct ReadyDevice {
  DeviceContext* accelerator;
  CompiledKernel* kernel;
  Speed* speed;
};

/// Decides which devices take part in a pass. Devices that were asked for, or that the routine
/// cannot do without, are started and their kernels built at once, as are all for a static split.
/// Others are started, and built for, in the background, once the work seen is about what that
/// costs; they join when they are ready.
class DeviceSelector {
 public:
  /// With `data_on_devices` it waits for every kernel too, which costs less than moving the data.
  DeviceSelector(Machine& machine, const Routine& routine, KernelStats& record,
                 bool data_on_devices = false);

  /// Whether `recruit` may yet return more.
  bool hopeful() const { return !waits_ && routine_->has_device_code(); }
  /// The devices that have become ready. `pass_seconds` is how long this pass looks to take.
  std::vector<ReadyDevice> recruit(double pass_seconds);

 private:
  void check_workers_left() const;
  void leave_out_on_error(const DeviceContext& accelerator, KernelStats::OnDevice& record,
                          const std::function<void()>& step) const;
  void begin_build(const DeviceContext& accelerator, KernelStats::OnDevice& record) const;
  CompiledKernel* finished_build(const DeviceContext& accelerator,
                                 const KernelStats::OnDevice& record);

  Machine* machine_;
  const Routine* routine_;
  KernelStats* record_;
  bool needs_devices_;
  bool waits_;
  std::vector<const DeviceContext*> recruited_;
};

}  // namespace scfree::detail
