#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "codegen/parameters.hpp"
#include "codegen/totals.hpp"
#include "engine/context.hpp"

namespace scfree::detail {

/// The reduction objects of one loop. Every CPU slot and every device gathers totals of its own,
/// and they reach the caller's only once all have succeeded.
class LoopTotals {
 public:
  LoopTotals(const Machine& machine, const ParameterList& parameters);

  /// What they take of a device's workspace.
  Index bytes_on(const DeviceContext& accelerator) const {
    return layout_.device_bytes(accelerator.device.capabilities());
  }

  /// The operands of a CPU slot, which hold its own totals. Called from that slot's thread.
  std::vector<Operand> operands_of(int slot);

  /// Gives `kernel` the workspace and the plain values, from `position` on. Returns the next one.
  cl_uint pass_to(DeviceContext& accelerator, cl::Kernel& kernel, cl_uint position) const;
  /// Before the first launch that emits, and after the last.
  void begin_on(DeviceContext& accelerator);
  void end_on(DeviceContext& accelerator);

  /// In a cluster: gets this rank's totals ready to send.
  void gather();
  /// Once every rank has gathered: combines their totals. Returns how many bytes those are.
  Index exchange(Ranks& ranks);
  /// Combines the totals into the caller's.
  void deliver();

 private:
  std::vector<const PartialTotals*> workers_totals() const;

  const ParameterList* list_;
  std::span<const Parameter> parameters_;
  TotalsLayout layout_;
  int merging_threads_;
  bool reproducible_;
  std::vector<std::unique_ptr<PartialTotals>> slot_totals_;
  std::map<const DeviceContext*, PartialTotals> device_totals_;
  std::optional<PartialTotals> cluster_totals_;
};

}  // namespace scfree::detail
