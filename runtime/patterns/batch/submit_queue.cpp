#include "patterns/batch/submit_queue.hpp"

#include <algorithm>
#include <utility>

namespace scfree::detail {
namespace {

const SubmitQueue*& served_queue() {
  thread_local const SubmitQueue* submit_queue = nullptr;
  return submit_queue;
}

}  // namespace

SubmitQueue::InTask::InTask(const SubmitQueue& submit_queue) { served_queue() = &submit_queue; }
SubmitQueue::InTask::~InTask() { served_queue() = nullptr; }

void SubmitQueue::throw_error() {
  failure_seen_ = true;
  std::rethrow_exception(error_);
}

/// A table lives until all tasks of its hold have ended, so holds are small.
void SubmitQueue::hold_tables(Task& task) {
  constexpr std::size_t max_tables = 16;
  if (task.tables.empty()) return;
  if (!hold_ || hold_->size() >= max_tables) {
    hold_ = std::make_shared<TableHold>();
    hold_->reserve(max_tables + task.tables.size());
  }
  for (const SharedBytes* table : task.tables) {
    if (std::ranges::none_of(*hold_, [&](const auto& held) { return held.get() == table; }))
      hold_->push_back(table->shared_from_this());
  }
  task.hold = hold_;
}

void SubmitQueue::submit(TaskPointer task) {
  // A task that waited for room would hold a thread that is needed to make it.
  const bool from_task = served_queue() == this;
  std::unique_lock lock(mutex_);
  if (!from_task && unfinished_ >= most_unfinished_) {
    ++waiting_;
    room_made_.wait(lock, [&] { return unfinished_ < most_unfinished_ || error_; });
    --waiting_;
  }
  if (error_ && from_task) return;
  if (error_) {
    // Running tasks may use what the exception would destroy.
    rested_.wait(lock, [&] { return !at_work_; });
    workers_.reset();
    throw_error();
  }
  if (!workers_) {
    context_->follow_fork();
    workers_.emplace(context_->lock);
  }
  hold_tables(*task);
  (from_task ? arrivals_.from_tasks : arrivals_.from_callers).push_back(std::move(task));
  if (++unfinished_ == 1) work_arrived_.notify_one();
}

void SubmitQueue::wait() {
  if (served_queue() == this)
    throw InputError("a task cannot wait for its own batcher, which would wait for that task");
  std::unique_lock lock(mutex_);
  ++waiting_;
  rested_.wait(lock, [&] { return unfinished_ == 0 && !at_work_; });
  --waiting_;
  workers_.reset();
  if (error_) throw_error();
}

void SubmitQueue::fail(std::exception_ptr error) {
  const std::scoped_lock lock(mutex_);
  if (!error_) error_ = std::move(error);
  failed_ = true;
  room_made_.notify_all();
}

bool SubmitQueue::await_work(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  at_work_ = work_arrived_.wait(lock, closing, [&] { return unfinished_ > 0; });
  return at_work_;
}

void SubmitQueue::collect(Arrivals& arrivals) {
  const std::scoped_lock lock(mutex_);
  std::swap(arrivals, arrivals_);
  hold_.reset();
}

void SubmitQueue::count_finished(Index tasks) {
  const std::scoped_lock lock(mutex_);
  unfinished_ -= tasks;
  // A caller that woke for every free place would take a core from the tasks.
  if (unfinished_ <= most_unfinished_ - ceil_div(most_unfinished_, 8)) room_made_.notify_all();
}

bool SubmitQueue::all_finished() {
  const std::scoped_lock lock(mutex_);
  return unfinished_ == 0;
}

void SubmitQueue::rest() {
  if (failed()) {
    Arrivals dropped;
    collect(dropped);
  }
  const std::scoped_lock lock(mutex_);
  if (error_) unfinished_ = 0;
  at_work_ = false;
  rested_.notify_all();
}

}  // namespace scfree::detail
