#pragma once

#include <deque>
#include <optional>

#include "engine/device_binding.hpp"
#include "engine/device_selector.hpp"
#include "engine/loop_totals.hpp"

namespace scfree::detail {

/// A device's work-groups, which serve its mailboxes with one kernel, stage after stage. It brings
/// them their arrays only once they have claimed some tasks.
class DeviceWorker final : public Worker {
 public:
  /// `master_spins` says whether the master has a core to itself.
  DeviceWorker(const ReadyDevice& ready, const Kernel& kernel, LoopTotals* totals,
               Profiler& profiler, bool master_spins);
  DeviceWorker(const DeviceWorker&) = delete;
  DeviceWorker& operator=(const DeviceWorker&) = delete;
  ~DeviceWorker() override;

  const ReadyDevice& ready() const { return ready_; }

  /// `stage` must last until `try_end` returns true, or this worker ends.
  void begin(const Stage& stage);
  /// Whether it is computing, and can be brought more meanwhile.
  bool can_prefetch() const { return launched_ > 0 && traits_.stages_while_running; }
  /// Starts to bring what `next` reads of the arrays that are already bound.
  void prefetch(const Stage& next);
  /// Once the stage's tasks have run. Returns whether what must go back to the host is there.
  bool try_end();

  /// Whether some input is copied claim by claim.
  bool streams() const { return streamed_row_bytes_ > 0; }
  /// The rows whose such inputs are on the device, and those of which it has the only current ones.
  RangeSet resident() const;
  RangeSet newer() const;
  /// Gives the host those of `rows` that are `newer`.
  void write_back(const RangeSet& rows);

  const WorkerTraits& traits() const override { return traits_; }
  std::span<Mailbox> mailboxes() override { return device_->mailboxes.mailboxes().first(slots_); }
  void launch(int slots, Index work_budget) override;
  bool launch_ended() override;
  void finish_launch(const RangeSet& computed) override;
  Range open_window(Range claim) override;
  Range try_stage(Range claim) override;
  std::size_t claims_in_transit() override;
  double staging_rate() const override;
  bool can_launch() override { return copies_landed(); }

 private:
  struct Upload {
    Range rows;
    StagingRing::Ticket ticket;
  };

  /// Runs `action`, and names the device in what it throws.
  template <class Action>
  std::invoke_result_t<Action> guarded(const Action& action) const {
    return translate_errors(*device_, action);
  }
  void plan_staging();
  Range window_for(Range claim) const;
  bool try_add_window(Range claim);
  bool copies_landed();

  ReadyDevice ready_;
  DeviceContext* device_;
  const Kernel* kernel_;
  LoopTotals* totals_;
  Profiler* profiler_;
  int slots_;
  WorkerTraits traits_;
  double made_at_ = now();
  double copy_seconds_before_ = device_->memory.copy_seconds();

  const Stage* stage_ = nullptr;
  std::optional<DeviceBinding> binding_;
  std::vector<Mirror*> streamed_;
  Index streamed_row_bytes_ = 0;
  std::vector<Range> windows_;  // The one that is open, then those that rows were staged for.
  std::deque<Upload> claims_;   // In transit.
  std::vector<StagingRing::Ticket> copies_;  // Others in transit.
  int launched_ = 0;                         // Slots, while a launch runs.
  cl::Event launch_;
};

}  // namespace scfree::detail
