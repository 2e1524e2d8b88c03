#pragma once

#include <deque>
#include <vector>

#include "patterns/accelerator.hpp"
#include "patterns/job.hpp"
#include "patterns/slot_kernel.hpp"
#include "schedule/clock.hpp"
#include "schedule/worker.hpp"

namespace scfree::detail {

/// A device's work-groups during one pass: stages the job's arrays for them, and launches them.
class DeviceWorker final : public Worker {
 public:
  /// `master_spins` says whether the master has a core to itself.
  DeviceWorker(Accelerator& accelerator, SlotKernel& kernel, Job& job, int slots,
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

  const WorkerTraits& traits() const override { return traits_; }
  std::span<Mailbox> mailboxes() override {
    return accelerator_->mailboxes.mailboxes().first(slots_);
  }
  void launch(int slots, Index work_budget) override;
  bool launch_ended() override;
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

  template <class Action>
  decltype(auto) guarded(const Action& action) const {
    return translate_errors(accelerator_->device, action);
  }
  void describe(bool master_spins);
  Range window_for(Range claim) const;
  void pin_windows();
  bool try_add_window(Range claim);

  Accelerator* accelerator_;
  SlotKernel* kernel_;
  Job* job_;
  std::vector<Use> uses_;
  Index streamed_row_bytes_ = 0;
  int slots_;
  WorkerTraits traits_;
  double made_at_ = now();
  double copy_seconds_before_ = accelerator_->memory.copy_seconds();
  bool begun_ = false;
  bool running_ = false;
  cl::Event launch_;
  std::vector<Range> windows_;  // The one that is open, then those that rows were staged for.
  Index most_windows_ = unlimited;
  std::deque<Upload> in_transit_;
};

/// Whether a pass sends an input to a device whole, and so first needs all of it on the host.
bool travels_whole(const ArrayUse& use);

}  // namespace scfree::detail
