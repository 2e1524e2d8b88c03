#pragma once

#include <map>
#include <string>
#include <vector>

#include "patterns/stencil/cpu_slab.hpp"
#include "patterns/stencil/device_slab.hpp"

namespace scfree::detail {

/// What is kept of one stencil on grids of one shape, from sweep to sweep.
struct SweepRecord {
  struct OnDevice {
    double share = 0;
    int sounding_passes = 2;
  };

  int cpu_depth = 0;
  double cpu_share = 1;
  std::map<const DeviceContext*, OnDevice> devices;  ///< Those that have had a share.
  Balance workers{{.fewest_laps = 2, .min_gain = 0.05, .may_leave_out = true}};
  bool workers_moved = false;
  Balance ranks{{.fewest_laps = 4, .min_gain = 0.1, .may_leave_out = false}};
  bool ranks_moved = false;
  double seconds = 0;  ///< Spent in its passes.
};

/// Whether the scheduler lets borders move, if they have or have not `moved` before.
bool follows_speed(const Settings& settings, bool moved);

/// One rank's part in a sweep: it divides the rank's slab among the CPU and the devices, and runs
/// passes over it.
class RankSweep final : private Routine {
 public:
  RankSweep(Machine& machine, const StencilLoop& loop);

  const Stencil& stencil() const { return stencil_; }
  LoopTotals& totals() { return totals_; }
  SweepRecord& record() { return *record_; }

  /// Takes in the devices that have become ready, with `steps_left` to go. Returns the steps that
  /// the next pass should have at most.
  int prepare(Index steps_left);
  /// Fills each updated grid's `next`, once every rank has agreed to. Returns how long that took.
  double run_pass(PassSteps steps, double passes_left);
  /// Once every rank has succeeded: makes the new values the current ones.
  void commit_pass();

 private:
  const std::string& key() const override { return key_; }
  const Source& source() const override { return *stencil_.loop().source; }
  std::span<const Parameter> parameters() const override { return stencil_.parameters().all(); }
  const RecoveryLog* recovery() const override { return &machine_->history(); }
  bool has_cpu_code() const override { return true; }
  bool has_device_code() const override { return true; }
  std::optional<std::string> unsupported_reason(const DeviceContext& accelerator) const override;
  std::optional<std::string> irreproducibility() const override;
  KernelPlan plan(const Capabilities& capabilities, int group_size) const override;

  DevicePlan plan_for(const Capabilities& capabilities) const;
  double moving_seconds(const DeviceContext& accelerator) const;
  void admit(double seconds_left);
  std::vector<double> shares() const;
  std::vector<DeviceLayers> prepare_arrays(const Borders& borders);
  void serve(Halos& halos, std::span<Slab* const> slabs, Backoff backoff) const;
  void review(std::span<const Balance::TimingSample> laps, double passes_left);

  Machine* machine_;
  Stencil stencil_;
  LoopTotals totals_;
  std::string fixed_integers_;  // Empty unless kernels have them compiled in.
  std::string key_;
  KernelStats* loop_record_;
  SweepRecord* record_;
  DeviceSelector selector_;
  std::vector<ReadyDevice> waiting_;  // Ready, but not yet worth moving layers to.
  std::vector<StencilDevice> devices_;
  CpuSlots cpu_;
  int depth_ = 1;
  Index filled_halos_ = 0;
  double step_seconds_ = 0;
};

}  // namespace scfree::detail
