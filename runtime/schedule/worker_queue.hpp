#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "schedule/claim_queue.hpp"
#include "schedule/policy.hpp"
#include "schedule/speed.hpp"
#include "schedule/worker.hpp"

namespace scfree::detail {

/// The master's account of one worker during one pass: it launches the slots, keeps their inboxes
/// filled, measures them, stops them, and takes back what they left.
class WorkerQueue {
 public:
  WorkerQueue(Worker& worker, Speed& speed, WorkerStats& stats, Index unit, Index pass_size);

  ClaimQueue& claims() { return claims_; }
  bool launched() const { return phase_ != Phase::idle; }
  bool done() const { return !launched() && claims_.size() == 0; }
  /// Whether more work would keep its slots from waiting.
  bool runs_short(bool next_rows_resident) const;
  WorkerState state(bool next_rows_resident, double time) const;

  /// Reads the outboxes, and winds up a launch that has ended. Returns whether anything changed.
  bool observe(double time);
  /// Posts ready rows in tasks of `task_size`; launches and stops the slots as needed.
  /// `more_may_come` says whether the pass has unclaimed work. Returns whether it posted any.
  bool feed(Index task_size, bool more_may_come, double time);
  /// Lets a worker that runs on the master's thread do so.
  bool lend_master() { return launched() && worker_->borrow_master(); }

  /// Stops the slots after their present tasks, and waits for them.
  void abandon() noexcept;

 private:
  enum class Phase { idle, running, stopping };

  struct Slot {
    bool checked_in = false;
    double busy_since = 0;
  };

  /// When the busy slots began the tasks that they have in hand.
  struct Beginnings {
    int count = 0;
    double sum = 0;

    void add(double time) {
      ++count;
      sum += time;
    }
    /// The time spent on those tasks, in all.
    double seconds(double time) const { return count * time - sum; }
  };

  int slot_limit() const;
  std::uint32_t lookahead(Index task_size) const;
  bool is_outgrown() const;
  bool is_overdue() const;
  void count_idle_time(double time);
  bool collect(double time);
  void measure(Index elements, double slot_seconds);
  void count_check_ins(int checked_in, double time);
  void wind_up(double time);
  void learn_from_launch(double seconds);
  void launch(Index task_size, bool more_may_come, double time);
  bool refill(Index task_size, double time);
  void post(std::size_t slot, Index task_size, double time);
  bool out_of_work(bool more_may_come) const;
  void stop(Stop when);

  Worker* worker_;
  WorkerTraits traits_;
  Speed* speed_;
  WorkerStats* stats_;
  Index unit_;  // Tasks begin on multiples of this.
  Index pass_size_;
  ClaimQueue claims_;
  std::optional<double> idle_from_;
  bool probing_ = false;  // A rate that was in doubt is measured, and no task has followed.

  Phase phase_ = Phase::idle;
  std::span<Mailbox> mailboxes_;  // Of the launched slots.
  std::vector<Slot> slots_;
  std::size_t next_slot_ = 0;
  std::uint32_t lookahead_ = 1;  // Tasks to keep waiting in each inbox.
  Index running_ = 0;
  Index room_ = 0;
  int checked_in_ = 0;
  int working_ = 0;  // Slots that have checked in and have an unfinished task.
  Beginnings in_hand_;
  double launched_at_ = 0;
  double first_check_in_ = 0;
  double last_collected_ = 0;
  double round_seconds_ = 0;  // Between the last two looks at the outboxes.
  double last_polled_ = 0;
};

}  // namespace scfree::detail
