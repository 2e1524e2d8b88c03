#pragma once

#include <exception>
#include <functional>
#include <vector>

#include "schedule/worker.hpp"

namespace scfree::detail {

/// Runs a task on the CPU slot with the given number. The master's own slot is 0.
using CpuTask = std::function<void(int slot, Range task)>;

/// Slots on the CPU, with their mailboxes in plain memory.
class CpuWorker : public Worker {
 public:
  /// Says what the next pass runs, and on how many of the slots. `task` must outlive the pass.
  void prepare(const CpuTask& task, int slots, const WorkerTraits& traits) {
    task_ = &task;
    active_ = slots;
    traits_ = traits;
  }

  const WorkerTraits& traits() const final { return traits_; }
  std::span<Mailbox> mailboxes() final { return std::span(mailboxes_).first(active_); }
  bool launch_ended() final;
  void finish_launch(const RangeSet& computed) final;

 protected:
  /// The slots are numbered from `first_number`.
  CpuWorker(int slots, int first_number);

  void begin_launch(int slots) { launched_ = slots; }
  SlotEnd check_in(int slot) { return {inboxes_[slot], outboxes_[slot]}; }

  enum class Outcome { worked, found_nothing, retired };
  /// Runs the slot's next task, if it has one, and sets `rate`, if given, to its elements a second.
  /// Retires the slot when it is stopped or the task throws.
  Outcome try_run_task(int slot, SlotEnd& end, double* rate = nullptr);
  int launched_slots() const { return launched_; }

 private:
  std::vector<Inbox> inboxes_;
  std::vector<Outbox> outboxes_;
  std::vector<Mailbox> mailboxes_;
  std::vector<std::exception_ptr> errors_;
  int first_number_;
  const CpuTask* task_ = nullptr;
  WorkerTraits traits_;
  int active_ = 0;
  int launched_ = 0;
};

/// One slot on the master's own thread, which works between rounds.
class MasterSlot final : public CpuWorker {
 public:
  MasterSlot() : CpuWorker(1, 0) {}

  void launch(int slots, Index work_budget) override;
  bool borrow_master() override;
  double self_timed_rate() const override { return first_rate_; }

  bool times_itself = false;  ///< A loop that is too short for threads would feel that.

 private:
  std::optional<SlotEnd> end_;
  double first_rate_ = 0;
};

}  // namespace scfree::detail
