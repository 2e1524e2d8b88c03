#pragma once

#include <deque>
#include <vector>

#include "base/clock.hpp"
#include "codegen/kernel.hpp"
#include "engine/group_worker.hpp"

namespace scfree::detail {

/// A device's work-groups during one pass: stages the job's arrays for them, and launches them.
class DeviceWorker final : public GroupWorker {
 public:
  DeviceWorker(DeviceContext& accelerator, CompiledKernel& kernel, Job& job, int slots,
               bool master_spins);
  DeviceWorker(const DeviceWorker&) = delete;
  DeviceWorker& operator=(const DeviceWorker&) = delete;
  ~DeviceWorker() override;

  /// Whether any of the job's arrays reaches the device by being copied.
  bool copies() const;
  /// The share of the time since it was made during which it was copying.
  double copying_share() const;
  /// Whether some input is copied claim by claim.
  bool streams() const { return streamed_row_bytes_ > 0; }
  /// The rows whose inputs are on the device, and those of which it has the only current ones.
  RangeSet resident() const;
  RangeSet newer() const;
  /// Gives the host those of `rows` that are `newer`.
  void write_back(const RangeSet& rows);
  /// After the pass: has the job collect its results.
  void finish_pass();

  void launch(int slots, Index work_budget) override;
  void finish_launch(const RangeSet& computed) override;
  Range open_window(Range claim) override;
  Range try_stage(Range claim) override;
  std::size_t claims_in_transit() override;
  double staging_rate() const override;

 private:
  struct Use {
    ArrayData* array;
    Access access;
    Mirror* mirror;
    bool streamed;  ///< Copied claim by claim, and not whole when a window opens.
  };

  struct Upload {
    Range rows;
    StagingRing::Ticket ticket;
  };

  void plan_staging();
  Range window_for(Range claim) const;
  void pin_windows();
  bool try_add_window(Range claim);

  Job* job_;
  std::vector<Use> uses_;
  Index streamed_row_bytes_ = 0;
  double made_at_ = now();
  double copy_seconds_before_ = accelerator_->memory.copy_seconds();
  bool begun_ = false;
  bool running_ = false;
  std::vector<Range> windows_;  // The one that is open, then those that rows were staged for.
  Index max_windows_ = unlimited;
  std::deque<Upload> in_transit_;
};

/// Whether a pass sends an input to a device whole, and so first needs all of it on the host.
bool travels_whole(const ArrayUse& use);

}  // namespace scfree::detail
