#pragma once

#include <cstddef>

#include "schedule/policy.hpp"

namespace scfree::detail {

/// Predicts a pass's times from what has been measured: each worker's compute rate, transfer rate
/// and cost of a launch. Workers are named by their place in the pass.
class CostModel {
 public:
  CostModel(const SchedulerState& pass, Index grain) : pass_(&pass), grain_(grain) {}

  /// Whether loops that take `seconds` without devices warrant starting them, and whether those of
  /// one function warrant building its kernel. Neither cost can be measured without paying it, so
  /// it is paid once as much is at stake: that loses at most half, whatever follows.
  static bool warrants_start(double seconds) { return seconds >= 0.5; }
  static bool warrants_build(double seconds) { return seconds >= 0.02; }

  /// The fewest elements of a task that is worth its dispatch.
  Index smallest_task(std::size_t worker) const;
  /// The fewest of a claim that occupies every slot, and pays for a launch if it needs its own.
  double smallest_claim(std::size_t worker) const;
  /// The unclaimed elements that `worker` would run in a perfectly balanced pass.
  double fair_share(std::size_t worker) const;
  /// Whether the pass ends sooner if `worker` takes more of it. Some measured worker always does.
  bool helps(std::size_t worker) const;

 private:
  const WorkerState& state_of(std::size_t worker) const { return pass_->workers[worker]; }
  double balanced_end(std::size_t left_out) const;
  double time_for_one_task(std::size_t worker) const;
  bool would_end_last(std::size_t worker) const;
  bool not_worth_starting(std::size_t worker) const;

  const SchedulerState* pass_;
  Index grain_;
};

/// `count`, rounded down and kept within what an index can hold.
Index to_elements(double count);

}  // namespace scfree::detail
