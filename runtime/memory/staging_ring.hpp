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
#include "memory/pinned_buffer.hpp"
#include "memory/store.hpp"
#include "schedule/track.hpp"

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
/// several threads owns two pinned buffers, and fills one while the copy queue empties the other.
class StagingRing {
 public:
  static constexpr Index piece_bytes = Index{2} << 20;

  /// Copies that were started together.
  struct Batch {
    Direction direction = Direction::to_device;
    double started = 0;
    Index bytes = 0;
    std::atomic<Index> unqueued = 0;  ///< Pieces. The rest is for reading once this is 0.
    std::vector<cl::Event> uploads;
    std::exception_ptr error;  ///< The first.
  };
  using Ticket = std::shared_ptr<Batch>;

  StagingRing(const Device& device, int threads);
  StagingRing(const StagingRing&) = delete;
  StagingRing& operator=(const StagingRing&) = delete;
  ~StagingRing();

  /// `track`, if given, has a lane for each thread.
  Ticket start(Direction direction, std::span<const Copy> copies, Track* track);
  /// Whether the batch has arrived. Throws if it has failed.
  static bool landed(Batch& batch);
  /// Returns when nothing is being copied.
  void drain() noexcept;

 private:
  struct Piece {
    Copy copy;
    Ticket ticket;
    Track* track;
  };
  struct Bucket {
    std::span<std::byte> bytes;
    cl::Event upload;  // The last that read it.
  };

  void serve(std::size_t thread, const std::stop_token& closing);
  void move(const Piece& piece, Bucket& buffer, std::size_t thread) const;

  cl::CommandQueue queue_;
  MappedBuffer pinned_;
  std::span<std::byte> mapped_;

  std::mutex mutex_;
  std::condition_variable_any work_arrived_;
  std::condition_variable drained_;
  std::deque<Piece> pieces_;
  Index unqueued_ = 0;

  std::vector<std::jthread> threads_;
};

}  // namespace scfree::detail
