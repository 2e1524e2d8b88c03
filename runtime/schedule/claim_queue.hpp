#pragma once

#include <cstddef>
#include <deque>

#include "base/range_set.hpp"
#include "schedule/worker.hpp"

namespace scfree::detail {

/// The stretches of a loop that one worker has claimed and that are not yet posted, on their way
/// from waiting, through staging, to ready.
class ClaimQueue {
 public:
  explicit ClaimQueue(Worker& worker) : worker_(&worker) {}

  Index size() const { return size_; }
  Range window() const { return window_; }
  /// The elements ever pushed.
  Index claimed() const { return claimed_; }
  bool has_waiting() const { return !waiting_.empty(); }
  /// Whether the next rows can be posted now, or once they have landed, with no change of window.
  bool has_ready() const { return !ready_.empty() && contains(window_, ready_.front().begin); }
  bool has_landing() const { return !in_transit_.empty() && contains(window_, next().begin); }
  std::size_t claims_in_transit() const { return in_transit_.size(); }
  Index elements_in_transit() const;

  void push(Range claim);
  /// Stages what the worker can address, and notes what has landed. Between launches, a worker
  /// that has used up its window moves on to the next.
  void advance(bool between_launches);

  /// Cuts a task of up to `size` elements from the ready claims; there must be one.
  Range cut(Index size) {
    Range& claim = ready_.front();
    const Range task{claim.begin, std::min(claim.end, claim.begin + size)};
    claim.begin = task.end;
    if (claim.empty()) ready_.pop_front();
    size_ -= task.size();
    return task;
  }

  /// Returns a task that no slot took. Its rows are still on the worker.
  void put_back(Range task) {
    ready_.push_front(task);
    size_ += task.size();
  }

  /// The rows staged, less those that are still in the queue. Starts a new record.
  RangeSet drain_posted();

 private:
  Range next() const {
    return (!ready_.empty() ? ready_ : !in_transit_.empty() ? in_transit_ : waiting_).front();
  }

  Worker* worker_;
  Range window_;
  std::deque<Range> waiting_;
  std::deque<Range> in_transit_;
  std::deque<Range> ready_;
  RangeSet held_;  // Staged since the last `drain_posted`, if the worker holds results.
  Index size_ = 0;
  Index claimed_ = 0;
};

}  // namespace scfree::detail
