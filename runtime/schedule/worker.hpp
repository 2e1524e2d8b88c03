#pragma once

#include <cstddef>
#include <limits>
#include <span>

#include <scfree/range.hpp>

#include "base/range_set.hpp"
#include "schedule/mailbox.hpp"

namespace scfree::detail {

/// What the master must know of a worker. Times are in seconds.
struct WorkerTraits {
  /// Whether mailboxes work while a launch runs, or only before and after it.
  bool live = true;
  /// Whether rows can be staged while a launch runs.
  bool stages_while_running = true;
  /// Whether its results stay on it, so that it must be told which rows it computed.
  bool holds_results = false;
  /// The fewest elements that keep all of a slot busy.
  Index full_task = 1;
  /// The most elements to stage as one claim, so that the first of them land early.
  Index staging_claim = unlimited;
  /// Bounds on a task: against the cost of dispatch, and against a late end.
  double shortest_task = 20e-6;
  double longest_task = 1e-3;
  /// How long the master may leave an inbox unattended.
  double unattended = 20e-6;
  /// The cost of a launch that does nothing.
  double launch_overhead = 0;
  /// Whether that was timed, perhaps at a bad moment, so that any shorter launch corrects it.
  bool launch_overhead_is_timed = false;
  /// What it costs the master, and so every worker, to start it and merge its results.
  double masters_overhead = 0;
  /// After its first slot, how long the others that can run at once need to check in.
  double check_in_time = infinite;
};

/// Slots that are launched together: some CPU threads, or a device's work-groups.
/// Only the master calls it.
class Worker {
 public:
  virtual ~Worker() = default;

  virtual const WorkerTraits& traits() const = 0;
  virtual std::span<Mailbox> mailboxes() = 0;

  /// Starts the first `slots` slots, whose inboxes are filled. A slot may retire once it has run
  /// `work_budget` elements.
  virtual void launch(int slots, Index work_budget) = 0;
  /// Lets the worker use the master's thread for a moment. Returns whether it did.
  virtual bool borrow_master() { return false; }
  /// Whether the launch is over, so that mailboxes are the master's alone. Never blocks.
  virtual bool launch_ended() = 0;
  /// Follows a launch's end, with the rows that it computed if `holds_results`. Throws what went
  /// wrong in the launch.
  virtual void finish_launch(const RangeSet& computed) = 0;
  /// Elements a second in the latest launch's first tasks, by the slots' own clocks; 0 if they have
  /// none. Only between launches.
  virtual double self_timed_rate() const { return 0; }

  // A worker with memory of its own overrides the rest.

  /// Prepares for launches that address `claim`, or a first part of it. Returns the rows that they
  /// can address. Only between launches.
  virtual Range open_window(Range /*claim*/) { return {0, unlimited}; }
  /// Starts to bring a first part of `claim` to the worker, and returns it: nothing, if it must
  /// wait for another window or for the launch to end. A part lies within one window, which may be
  /// one that is yet to be opened.
  virtual Range try_stage(Range claim) { return claim; }
  /// How many of the staged claims, oldest first, are still on their way.
  virtual std::size_t claims_in_transit() { return 0; }
  /// Whether what every task of its window needs has arrived.
  virtual bool can_launch() { return true; }

  /// Elements a second that staging brings.
  virtual double staging_rate() const { return infinite; }
};

}  // namespace scfree::detail
