#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace scfree::io {

/// A counting semaphore. That of GCC 12's library can lose a wake-up.
class ReaderLimit {
 public:
  explicit ReaderLimit(std::int64_t readers) : free_(readers) {}

  /// Waits for a turn, which lasts as long as the result.
  [[nodiscard]] auto take_turn() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return free_ > 0; });
    --free_;
    const auto end_turn = [](ReaderLimit* limit) {
      const std::scoped_lock ending(limit->mutex_);
      ++limit->free_;
      limit->freed_.notify_one();
    };
    return std::unique_ptr<ReaderLimit, decltype(end_turn)>(this);
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  std::int64_t free_;
};

}  // namespace scfree::io
