// The mailbox protocol. The master alone writes an inbox and the slot alone its outbox, with plain
// atomic loads and stores. cl_kernels/common/mailbox.cl is the slot's end for a work-group, and
// tests/schedule/mailbox.pml is the model that Spin checks.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::detail {

inline constexpr std::uint32_t inbox_depth = 4;

/// When a slot is to retire.
enum class Stop : std::uint32_t { never, when_drained, now };

struct alignas(128) Inbox {
  std::atomic<std::uint32_t> posted;
  std::atomic<Stop> stop;
  alignas(16) std::array<Range, inbox_depth> tasks;
};

/// A check that has failed in a work-group. A CPU slot throws instead.
struct Failure {
  std::uint32_t code = 0;  ///< 0 if none has.
  std::int32_t limit = 0;
  Index value = 0;
};

struct alignas(64) Outbox {
  std::atomic<std::uint32_t> checked_in;
  std::atomic<std::uint32_t> taken;
  std::atomic<std::uint32_t> finished;
  std::atomic<std::uint32_t> retired;
  Failure failure;
};

static_assert(sizeof(Inbox) == 128 && sizeof(Outbox) == 64, "mailbox.cl has the same layout");

/// The master's end of a mailbox.
class Mailbox {
 public:
  /// What a slot has finished since the master last looked.
  struct Progress {
    std::uint32_t tasks = 0;
    Index elements = 0;
  };

  Mailbox(Inbox& inbox, Outbox& outbox) : inbox_(&inbox), outbox_(&outbox) {}

  /// Empties both boxes. Only between launches: starting one publishes these stores.
  void reset() {
    inbox_->posted.store(0, std::memory_order_relaxed);
    inbox_->stop.store(Stop::never, std::memory_order_relaxed);
    for (auto* word :
         {&outbox_->checked_in, &outbox_->taken, &outbox_->finished, &outbox_->retired}) {
      word->store(0, std::memory_order_relaxed);
    }
    outbox_->failure = {};
    posted_ = taken_ = finished_ = 0;
  }

  /// Posts `task`. `waiting()` must be less than `inbox_depth`.
  void post(Range task) {
    inbox_->tasks[posted_ % inbox_depth] = task;
    sizes_[posted_ % sizes_.size()] = task.size();
    // Release: a slot that sees the new count must also see the task.
    inbox_->posted.store(++posted_, std::memory_order_release);
  }

  void stop(Stop when) { inbox_->stop.store(when, std::memory_order_release); }

  /// Reads the slot's counts.
  Progress collect() {
    // The slot has copied what it has taken, so those places may be written again.
    taken_ = outbox_->taken.load(std::memory_order_acquire);
    const std::uint32_t finished = outbox_->finished.load(std::memory_order_acquire);
    Progress progress{finished - finished_, 0};
    for (; finished_ != finished; ++finished_)
      progress.elements += sizes_[finished_ % sizes_.size()];
    return progress;
  }

  bool checked_in() const { return outbox_->checked_in.load(std::memory_order_acquire) != 0; }
  bool retired() const { return outbox_->retired.load(std::memory_order_acquire) != 0; }
  /// Tasks posted and, at the last `collect`, not yet taken.
  std::uint32_t waiting() const { return posted_ - taken_; }
  /// Whether, at the last `collect`, every posted task was finished.
  bool idle() const { return finished_ == posted_; }

  /// Only after the launch has ended.
  const Failure& failure() const { return outbox_->failure; }

  /// The tasks that the slot never took. Only after the launch has ended, and a last `collect`.
  std::vector<Range> take_back() const {
    std::vector<Range> tasks;
    for (std::uint32_t i = taken_; i != posted_; ++i)
      tasks.push_back(inbox_->tasks[i % inbox_depth]);
    return tasks;
  }

 private:
  Inbox* inbox_;
  Outbox* outbox_;
  std::uint32_t posted_ = 0;
  std::uint32_t taken_ = 0;
  std::uint32_t finished_ = 0;
  // Sizes of the unfinished tasks: a full inbox, one in the slot's host, and a few whose end is
  // still on its way across a bus.
  std::array<Index, 2 * inbox_depth> sizes_{};
};

/// A CPU slot's end of a mailbox, for one launch.
class SlotEnd {
 public:
  SlotEnd(Inbox& inbox, Outbox& outbox) : inbox_(&inbox), outbox_(&outbox) {
    outbox_->checked_in.store(1, std::memory_order_release);
  }

  /// The next task, if one is posted. It is published as taken before it runs, so that the master
  /// refills the inbox meanwhile.
  std::optional<Range> try_take() {
    // `stop` is read first: whatever was posted before it is then seen too.
    stop_ = inbox_->stop.load(std::memory_order_acquire);
    if (stop_ == Stop::now || inbox_->posted.load(std::memory_order_acquire) == taken_) return {};
    const Range task = inbox_->tasks[taken_ % inbox_depth];
    outbox_->taken.store(++taken_, std::memory_order_release);
    return task;
  }

  /// After a `try_take` that found nothing: whether nothing more will come.
  bool stopped() const { return stop_ != Stop::never; }

  void finish() { outbox_->finished.store(taken_, std::memory_order_release); }
  /// Release: the master that sees this also sees the slot's results.
  void retire() { outbox_->retired.store(1, std::memory_order_release); }

 private:
  Inbox* inbox_;
  Outbox* outbox_;
  std::uint32_t taken_ = 0;
  Stop stop_ = Stop::never;
};

}  // namespace scfree::detail
