#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "patterns/batch/kind.hpp"

namespace scfree::detail {

/// The tasks of one kind that no worker has claimed. They gather until they are flushed.
///
/// Those that tasks have submitted go first, latest first. A tree of tasks is thus walked in depth,
/// and only a few levels' worth of it are in memory.
class TaskQueue {
 public:
  Index size() const { return std::ssize(tasks_); }
  Index ready() const { return ready_; }
  bool has_offspring() const { return offspring_ > 0; }

  void push(TaskPointer task, bool from_task, double time) {
    if (ready_ == size()) gathering_since_ = time;
    from_task ? tasks_.push_front(std::move(task)) : tasks_.push_back(std::move(task));
    offspring_ += from_task ? 1 : 0;
  }

  /// Makes every task ready, if `batch_size` have gathered or the first came before `deadline`.
  void flush(Index batch_size, double deadline) {
    if (size() >= batch_size || gathering_since_ <= deadline) ready_ = size();
  }

  const Task& next() const { return *tasks_.front(); }
  /// The next of the ready tasks.
  TaskPointer take() {
    TaskPointer task = std::move(tasks_.front());
    tasks_.pop_front();
    --ready_;
    offspring_ = std::max<Index>(0, offspring_ - 1);
    return task;
  }

 private:
  std::deque<TaskPointer> tasks_;
  Index ready_ = 0;
  Index offspring_ = 0;
  double gathering_since_ = 0;
};

}  // namespace scfree::detail
