#include "data/execution_lock.hpp"

#include <scfree/error.hpp>

namespace scfree::detail {

ExecutionLock::WorkersGuard::WorkersGuard(ExecutionLock& lock) : lock_(&lock) {
  if (lock.is_busy_.exchange(true)) {
    throw InputError(
        "this runtime is already running a loop, making or reading a grid, or has a batcher that "
        "is yet to be waited for; a runtime runs one at a time");
  }
}

ExecutionLock::LoopGuard::~LoopGuard() {
  lock_->in_loop_ = false;
  std::vector<std::shared_ptr<Checkpointable>> released;
  const std::lock_guard guard(lock_->released_mutex_);
  released.swap(lock_->released_);
}

void ExecutionLock::release_after_loop(std::shared_ptr<Checkpointable> data) {
  const std::lock_guard guard(released_mutex_);
  released_.push_back(std::move(data));
}

}  // namespace scfree::detail
