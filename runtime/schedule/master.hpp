#pragma once

#include <deque>
#include <vector>

#include "schedule/backlog.hpp"
#include "schedule/crew.hpp"
#include "schedule/policy.hpp"

namespace scfree::detail {

/// Where a worker's data stands when it joins a pass.
struct Holdings {
  RangeSet resident;  ///< Rows whose inputs it has.
  RangeSet bound;     ///< Rows whose inputs only it has, and that it must therefore run.
};

/// Runs one pass of one loop: every element exactly once, on the workers that join.
class Master {
 public:
  Master(Range rows, const Policy& policy) : policy_(&policy), backlog_(rows, policy.unit()) {}
  Master(const Master&) = delete;
  Master& operator=(const Master&) = delete;
  /// Stops whatever still runs, and waits for it.
  ~Master();

  /// Adds a worker, before the pass or during it. Earlier workers are served first.
  void add(Worker& worker, Speed& speed, Tally& tally, const Holdings& holdings = {});

  Index unclaimed() const { return backlog_.size(); }
  bool done() const;

  /// Serves every worker once, without blocking. Returns whether anything happened.
  bool sweep(double time);

 private:
  Situation situation() const { return {outlooks_, backlog_.size(), backlog_.rows().size()}; }
  void update_outlook(std::size_t worker, double time);
  void claim(std::size_t worker, double time);

  const Policy* policy_;
  Backlog backlog_;
  std::deque<Crew> crews_;
  std::vector<Outlook> outlooks_;
};

}  // namespace scfree::detail
