#pragma once

#include <algorithm>
#include <cstdint>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

namespace scfree::io {

/// Keeps the slabs of a file that were last used. A slab is many rows that are decoded at once, so
/// that short reads, in any order and from any threads, do not decode them again. All caches of one
/// type share their room, since a table may have any number of shards.
template <class T>
class SlabCache {
 public:
  using Slab = std::shared_ptr<const std::vector<T>>;

  explicit SlabCache(int threads) : max_kept_(threads + 2) {}
  SlabCache(const SlabCache&) = delete;
  SlabCache& operator=(const SlabCache&) = delete;
  ~SlabCache() {
    const std::scoped_lock lock(mutex_);
    kept_.remove_if([&](const Entry& entry) { return entry.owner == this; });
  }

  /// The slab that starts at `first_row`. If it is not kept, one thread calls `decode()` for it
  /// while others wait, and all get what that returns or throws.
  template <class Decode>
  Slab get(std::int64_t first_row, const Decode& decode) const {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find_if(kept_, [&](const Entry& entry) {
      return entry.owner == this && entry.first_row == first_row;
    });
    if (found != kept_.end()) {
      kept_.splice(kept_.begin(), kept_, found);
    } else {
      const auto share = [decode]() -> Slab { return std::make_shared<std::vector<T>>(decode()); };
      kept_.push_front({this, first_row, std::async(std::launch::deferred, share)});
      if (kept_.size() > max_kept_) kept_.pop_back();
    }
    const std::shared_future<Slab> slab = kept_.front().slab;
    lock.unlock();
    return slab.get();
  }

 private:
  struct Entry {
    const SlabCache* owner;
    std::int64_t first_row;
    std::shared_future<Slab> slab;
  };

  static inline std::mutex mutex_;
  static inline std::list<Entry> kept_;  ///< The last used first.
  std::size_t max_kept_;
};

}  // namespace scfree::io
