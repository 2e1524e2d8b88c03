#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "recovery/checkpointable.hpp"

namespace scfree::detail {

/// Lets a runtime do one thing at a time, and refuses what would have to wait for itself.
class ExecutionLock {
 public:
  /// Held while the CPU slots and the mailboxes are spoken for. Throws `InputError` if they are.
  class WorkersGuard {
   public:
    explicit WorkersGuard(ExecutionLock& lock);
    WorkersGuard(const WorkersGuard&) = delete;
    WorkersGuard& operator=(const WorkersGuard&) = delete;
    ~WorkersGuard() { lock_->is_busy_ = false; }

   private:
    ExecutionLock* lock_;
  };

  /// Held for the length of a loop, and of any call on a grid or a mesh.
  class LoopGuard {
   public:
    explicit LoopGuard(ExecutionLock& lock)
        : workers_(lock), devices_(lock.devices_), lock_(&lock) {
      lock.in_loop_ = true;
    }
    LoopGuard(const LoopGuard&) = delete;
    LoopGuard& operator=(const LoopGuard&) = delete;
    ~LoopGuard();

   private:
    WorkersGuard workers_;
    std::unique_lock<std::recursive_mutex> devices_;
    ExecutionLock* lock_;
  };

  /// Keeps other threads from the devices' memories and the recovery logs.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock_devices() {
    return std::unique_lock(devices_);
  }

  bool is_in_loop() const { return in_loop_; }
  bool is_free() { return !is_busy_ && std::unique_lock(devices_, std::try_to_lock).owns_lock(); }

  /// Any thread may call this.
  void release_after_loop(std::shared_ptr<Checkpointable> data);

 private:
  std::atomic<bool> is_busy_ = false;
  std::atomic<bool> in_loop_ = false;
  std::recursive_mutex devices_;
  std::mutex released_mutex_;
  std::vector<std::shared_ptr<Checkpointable>> released_;
};

}  // namespace scfree::detail
