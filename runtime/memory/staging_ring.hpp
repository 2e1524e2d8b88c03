#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "device/device.hpp"
#include "memory/store.hpp"
#include "schedule/record.hpp"

namespace scfree::detail {

enum class Direction { to_device, to_host };

/// Bytes of a device's buffer, and their place on the host.
struct Copy {
  const cl::Buffer* buffer;  ///< Not a handle of its own: releasing one can wait for a kernel.
  Index offset;
  std::byte* host;  ///< Null if the bytes are in `store`.
  Store* store;
  Index host_offset;
  Index bytes;
};

/// Copies pageable memory and stores at the speed of pinned memory, in the background. Each of
/// several threads owns a pinned buffer, and moves one piece at a time through it and the copy
/// queue.
class StagingRing {
 public:
  static constexpr Index piece_bytes = Index{4} << 20;

  /// Copies that were started together.
  struct Batch {
    std::atomic<Index> unfinished = 0;
    std::exception_ptr error;  ///< The first; read it once none is unfinished.
  };
  using Ticket = std::shared_ptr<Batch>;

  /// `track`, if given, has a lane for each thread.
  StagingRing(const Device& device, int threads, Track* track);
  StagingRing(const StagingRing&) = delete;
  StagingRing& operator=(const StagingRing&) = delete;
  ~StagingRing();

  Ticket start(Direction direction, std::span<const Copy> copies);
  /// Returns when nothing is being copied.
  void drain();
  /// Bytes a second in recent copies; 0 before the first.
  double rate() const { return rate_.load(std::memory_order_relaxed); }

 private:
  struct Piece {
    Direction direction;
    Copy copy;
    Ticket ticket;
  };
  struct PinnedBuffer {
    cl::Buffer buffer;
    void* host;
  };

  void serve(std::size_t thread, const std::stop_token& closing);
  void move(const Piece& piece, std::size_t thread) const;

  cl::CommandQueue queue_;
  Track* track_;
  std::vector<PinnedBuffer> pinned_;

  std::mutex mutex_;
  std::condition_variable_any work_arrived_;
  std::condition_variable drained_;
  std::deque<Piece> pieces_;
  Index unfinished_ = 0;
  double last_event_ = 0;
  RateMeter meter_;
  std::atomic<double> rate_ = 0;

  std::vector<std::jthread> threads_;
};

}  // namespace scfree::detail
