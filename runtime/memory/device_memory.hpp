#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "memory/staging_ring.hpp"
#include "schedule/speed.hpp"

namespace scfree::detail {

class StagedMirror;

/// A device's own memory: what is allocated in it, what gives way when it is full, and the copies
/// to and from it. Allocating without room frees, which happens only between launches.
class DeviceMemory {
 public:
  /// Up to this size a copy is quicker done directly than handed to a staging thread.
  static constexpr Index small_bytes = Index{256} << 10;

  DeviceMemory(const Device& device, std::optional<Index> cap, int staging_threads);

  int staging_threads() const { return staging_threads_; }
  /// Records copies in `copies`, and what each staging thread does in a lane of `staging`.
  void trace_in(Track* copies, Track* staging) {
    copies_track_ = copies;
    staging_track_ = staging;
  }

  const Device& device() const { return *device_; }
  /// The most that one buffer may hold.
  Index largest_buffer() const;
  /// An array is cut into segments of at most this size, so that several arrays fit together.
  Index segment_bytes() const;
  /// What is left for a loop's segments beside its workspace and its tables.
  Index room_beside(Index workspace_bytes, Index table_bytes) const;

  bool has_room(Index bytes) const { return allocated_ + bytes <= capacity_; }
  /// The mirror that would give way next, if any can.
  StagedMirror* next_victim() const;
  /// A new buffer. Evicts segments that no launch needs to make room, and else throws.
  cl::Buffer allocate(Index bytes);
  /// Frees what `allocate` gave, or keeps it for the next loop's tables if it is small.
  void release(cl::Buffer& buffer, Index bytes);
  /// One buffer of at least `bytes`, for a loop's own use, kept from loop to loop.
  const cl::Buffer& workspace(Index bytes);

  /// A mirror's segments can be evicted between these two calls.
  void add_mirror(StagedMirror& mirror) { mirrors_.push_back(&mirror); }
  void remove_mirror(StagedMirror& mirror) { std::erase(mirrors_, &mirror); }
  /// A rising count, to order segments by their last use.
  Index next_use() { return ++uses_; }

  /// Makes the ring that `start` needs, unless it exists. That is too slow to do during a launch.
  void prepare_staging();
  /// Starts copies in the background.
  StagingRing::Ticket start(Direction direction, std::span<const Copy> copies);
  /// Whether those copies have landed, and then they are timed. Throws if one has failed.
  bool landed(const StagingRing::Ticket& ticket);
  /// Copies between launches. The next launch sees an upload; a download is complete on return.
  void copy(Direction direction, std::span<const Copy> copies);
  /// Counts a copy that the caller has made itself, and that has just landed.
  void count_copy(Direction direction, double started, Index bytes) {
    bytes_copied_ += bytes;
    record(direction, started, bytes);
  }
  /// Like `start`, but between launches. Few bytes go straight into the queue of the next.
  StagingRing::Ticket upload(std::span<const Copy> copies);

  /// Returns when the copies in the background have ended.
  void drain() noexcept;
  /// Returns when no copy is reading or writing host memory.
  void settle() noexcept;
  /// The device is lost: from now on no mirror has any rows.
  void forget();

  /// Bytes a second that staging moves.
  double staging_rate() const;
  /// The time during which some copy was under way.
  double copy_seconds() const { return copy_seconds_; }
  Index bytes_copied() const { return bytes_copied_; }

 private:
  void record(Direction direction, double started, Index bytes);
  /// The size of the buffer that `workspace(bytes)` gives.
  Index workspace_size(Index bytes) const;

  const Device* device_;
  Index capacity_;
  int staging_threads_;
  Track* copies_track_ = nullptr;
  Track* staging_track_ = nullptr;
  RateMeter meter_;
  double last_landed_ = 0;
  double copy_seconds_ = 0;
  Index allocated_ = 0;
  Index uses_ = 0;
  Index bytes_copied_ = 0;
  std::vector<StagedMirror*> mirrors_;
  std::multimap<Index, cl::Buffer> spares_;  // By size. They count as allocated.
  cl::Buffer workspace_;
  Index workspace_bytes_ = 0;
  std::unique_ptr<StagingRing> ring_;
};

}  // namespace scfree::detail
