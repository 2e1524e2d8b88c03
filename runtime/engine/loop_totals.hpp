#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "codegen/totals.hpp"
#include "engine/parameter_list.hpp"

namespace scfree::detail {

/// The reduction objects of one loop. Every CPU slot and every device gathers totals of its own,
/// and they reach the caller's only once all have succeeded.
class LoopTotals {
 public:
  LoopTotals(Context& context, const ParameterList& parameters);
  LoopTotals(const LoopTotals&) = delete;
  LoopTotals& operator=(const LoopTotals&) = delete;
  ~LoopTotals();

  bool empty() const {
    return std::ranges::count(parameters_, Role::reduction, &Parameter::role) == 0;
  }

  /// What they take of a device's workspace.
  Index bytes_on(const DeviceContext& device) const {
    return layout_.device_bytes(device.capabilities());
  }

  /// The operands of a CPU slot, which hold its own totals. Called from that slot's thread.
  std::vector<Operand> operands_of(int slot);

  /// Before a device's launches emit. It sets the workspace only the first time.
  void open_on(DeviceContext& device);
  /// After the last launches: brings the devices' totals to the host.
  void collect();

  /// In a cluster: gets this rank's totals ready to send.
  void gather();
  /// Once every rank has gathered: combines their totals. Returns how many bytes those are.
  Index exchange(Ranks& ranks);
  /// Combines the totals into the caller's.
  void deliver();
  /// After that, for a sum that is exact: the sum of its terms' magnitudes, for each key.
  std::vector<double> magnitudes(std::size_t position) const;

 private:
  struct ByNumber {
    bool operator()(const DeviceContext* a, const DeviceContext* b) const {
      return a->number < b->number;
    }
  };

  void collect(DeviceContext& device, PartialTotals& totals);
  void collect_groups(DeviceContext& device, PartialTotals& totals);
  std::vector<const PartialTotals*> workers_totals() const;

  CpuPool* cpu_;
  const ParameterList* list_;
  std::span<const Parameter> parameters_;
  TotalsLayout layout_;
  int merging_threads_;
  bool reproducible_;
  std::vector<std::unique_ptr<PartialTotals>> slot_totals_;
  std::map<DeviceContext*, PartialTotals, ByNumber> device_totals_;
  std::optional<PartialTotals> cluster_totals_;
};

}  // namespace scfree::detail
