#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/context.hpp"
#include "patterns/batch/kind.hpp"

namespace scfree::detail {

/// Where the threads that submit and wait meet the master. It counts the unfinished tasks, holds
/// the execution lock from a `submit` to the next `wait`, and keeps the first error.
class SubmitQueue {
 public:
  struct Arrivals {
    std::vector<TaskPointer> from_callers;
    std::vector<TaskPointer> from_tasks;
  };

  SubmitQueue(Context& context, Index most_unfinished)
      : context_(&context), most_unfinished_(most_unfinished) {}

  void submit(TaskPointer task);
  /// Returns when the master rests.
  void wait();
  /// Keeps `error`, unless there has been another.
  void fail(std::exception_ptr error);
  bool failed() const { return failed_.load(std::memory_order_relaxed); }
  /// Whether `wait` or `submit` has thrown that error.
  bool failure_seen() const { return failure_seen_; }

  /// Marks the calling thread, for the life of this object, as one that runs the submit queue's
  /// tasks.
  class InTask {
   public:
    explicit InTask(const SubmitQueue& submit_queue);
    InTask(const InTask&) = delete;
    InTask& operator=(const InTask&) = delete;
    ~InTask();
  };

  // The rest is the master's.

  /// Waits for a task, and then the master is at work. Returns false if it is to stop instead.
  bool await_work(const std::stop_token& closing);
  /// Swaps what has been submitted with `arrivals`, which are empty.
  void collect(Arrivals& arrivals);
  /// Whether a caller waits, for the end or for room.
  bool urgent() const { return waiting_.load(std::memory_order_relaxed) > 0; }
  void count_finished(Index tasks);
  bool all_finished();
  /// The master has let go of the workers, and after a failure of every task.
  void rest();

 private:
  [[noreturn]] void throw_error();
  void hold_tables(Task& task);

  Context* context_;
  Index most_unfinished_;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> failure_seen_ = false;
  std::atomic<int> waiting_ = 0;

  alignas(64) std::mutex mutex_;
  std::condition_variable_any work_arrived_;
  std::condition_variable room_made_;
  std::condition_variable rested_;
  Arrivals arrivals_;
  std::shared_ptr<TableHold> hold_;  // Of the latest arrivals.
  Index unfinished_ = 0;
  bool at_work_ = false;
  std::exception_ptr error_;
  std::optional<ExecutionLock::WorkersGuard> workers_;
};

}  // namespace scfree::detail
