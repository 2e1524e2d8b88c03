#pragma once

#include <deque>
#include <vector>

#include "schedule/policy.hpp"
#include "schedule/work_pool.hpp"
#include "schedule/worker_queue.hpp"

namespace scfree::detail {

/// Where a worker's data stands when it joins a pass.
struct Residency {
  RangeSet resident;  ///< Rows whose inputs it has.
  RangeSet bound;     ///< Rows whose inputs only it has, and that it must therefore run.
};

/// Runs one pass of one loop: every element exactly once, on the workers that join.
class Master {
 public:
  Master(Range rows, const Policy& policy) : policy_(&policy), pool_(rows, policy.unit()) {}
  Master(const Master&) = delete;
  Master& operator=(const Master&) = delete;
  /// Stops whatever still runs, and waits for it.
  ~Master();

  /// Adds a worker, before the pass or during it. Earlier workers are served first.
  void add(Worker& worker, Speed& speed, WorkerStats& stats, const Residency& residency = {});

  Index unclaimed() const { return pool_.size(); }
  Range unclaimed_rows() const { return pool_.some_rows(); }
  bool done() const;

  /// Serves every worker once, without blocking. Returns whether anything happened.
  bool poll(double time);

 private:
  SchedulerState pass() const { return {states_, pool_.size(), pool_.rows().size()}; }
  void update_state(std::size_t worker, double time);
  void claim(std::size_t worker, double time);

  const Policy* policy_;
  WorkPool pool_;
  std::deque<WorkerQueue> queues_;
  std::vector<WorkerState> states_;
};

}  // namespace scfree::detail
