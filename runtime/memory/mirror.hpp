#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/range_set.hpp"
#include "device/opencl.hpp"
#include "memory/host_rows.hpp"
#include "memory/staging_ring.hpp"

namespace scfree::detail {

/// What some work does to the rows that it uses.
enum class Access { read, write, update };

constexpr bool writes(Access access) { return access != Access::read; }

/// How an array is cut into buffers. Segments hold a power of two of rows, so that those of
/// different arrays nest.
class Segmentation {
 public:
  Segmentation(HostRows host, Index max_bytes) : rows_(host.rows) {
    const auto fitting = static_cast<std::uint64_t>(std::max<Index>(max_bytes / host.row_bytes, 1));
    segment_rows_ =
        host.bytes() <= max_bytes ? rows_.size() : static_cast<Index>(std::bit_floor(fitting));
  }

  std::size_t count() const { return holding(rows_.end - 1) + 1; }
  std::size_t holding(Index row) const {
    return static_cast<std::size_t>((row - rows_.begin) / segment_rows_);
  }
  Range rows_of(std::size_t segment) const {
    const Index first = rows_.begin + static_cast<Index>(segment) * segment_rows_;
    return {first, std::min(rows_.end, first + segment_rows_)};
  }

 private:
  Range rows_;
  Index segment_rows_;
};

/// What a kernel is given for an array: a pointer, and the row that it points to.
struct Placement {
  DevicePointer pointer;
  Index first_row = 0;
};

/// An array as one device sees it. This base is the simplest kind, for live memory, where there is
/// nothing to cut, copy or track. During a launch no buffer may be freed, so only
/// `pin`, `try_reserve`, `invalidate` and the plans may change it.
class Mirror {
 public:
  explicit Mirror(Placement placement = {}) : placement_(placement) {}
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  virtual ~Mirror() = default;

  /// Whether one buffer holds every row.
  virtual bool whole() const { return true; }
  /// The most of the device's own memory that one open window takes.
  virtual Index footprint() const { return 0; }
  /// Whether one buffer holds `rows`; with `window` around them, it may be moved so that it does.
  virtual bool try_cover(Range /*rows*/, HostRows /*window*/) { return true; }
  /// The rows that one launch can address, if it starts with `claim`.
  virtual Range reach(Range /*claim*/) const { return {0, unlimited}; }
  /// Keeps the rows of `windows` from being evicted, until the next `pin` or `close`.
  virtual void pin(std::span<const Range> /*windows*/) {}
  /// Finds room for `window`, which is pinned, unless that would mean freeing a buffer.
  virtual bool try_reserve(Range /*window*/) { return true; }
  /// Makes `window`, which is pinned, addressable.
  virtual Placement open(Range /*window*/, Access /*access*/) { return placement_; }
  /// The pass is over.
  virtual void close() noexcept {}

  /// Whether rows reach the device by being copied.
  virtual bool copies() const { return false; }
  /// The rows that the device can read without a copy.
  virtual RangeSet resident() const { return RangeSet({0, unlimited}); }
  /// The rows that only the device has.
  virtual RangeSet newer() const { return {}; }
  /// Appends the copies that bring `rows`, which have room, up to date. They count as made.
  virtual void plan_upload(Range /*rows*/, std::vector<Copy>& /*copies*/) {}

  /// A launch has written `rows`.
  virtual void written(const RangeSet& /*rows*/) {}
  /// Appends the copies that bring the host's `rows` up to date. They count as made.
  virtual void plan_download(Range /*rows*/, std::vector<Copy>& /*copies*/) {}
  /// Brings the host's `rows` up to date.
  virtual void write_back(Range /*rows*/) {}
  /// Someone else is about to overwrite `rows`.
  virtual void invalidate(Range /*rows*/) {}

 private:
  Placement placement_;
};

}  // namespace scfree::detail
