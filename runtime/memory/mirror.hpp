#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "device/opencl.hpp"
#include "memory/staging_ring.hpp"
#include "schedule/range_set.hpp"
#include "schedule/worker.hpp"

namespace scfree::detail {

/// How a loop uses an array.
enum class Access {
  read,      ///< Each element reads its own row.
  write,     ///< Each element writes all of its own row.
  read_all,  ///< Any element reads any row.
};

/// An array's rows in host memory.
struct HostRows {
  std::byte* values = nullptr;
  Index rows = 0;
  Index row_bytes = 0;

  Index bytes() const { return rows * row_bytes; }
  std::byte* row(Index index) const { return values + index * row_bytes; }
};

/// How an array is cut into buffers. Segments hold a power of two of rows, so that those of
/// different arrays nest.
class Segmentation {
 public:
  Segmentation(HostRows host, Index most_bytes) : rows_(host.rows) {
    const auto fitting =
        static_cast<std::uint64_t>(std::max<Index>(most_bytes / host.row_bytes, 1));
    segment_rows_ =
        host.bytes() <= most_bytes ? rows_ : static_cast<Index>(std::bit_floor(fitting));
  }

  std::size_t count() const { return static_cast<std::size_t>(ceil_div(rows_, segment_rows_)); }
  std::size_t holding(Index row) const { return static_cast<std::size_t>(row / segment_rows_); }
  Range rows_of(std::size_t segment) const {
    const Index first = static_cast<Index>(segment) * segment_rows_;
    return {first, std::min(rows_, first + segment_rows_)};
  }

 private:
  Index rows_;
  Index segment_rows_;
};

/// What a kernel is given for an array: a pointer, and the row that it points to.
struct Placement {
  DevicePointer pointer;
  Index first_row = 0;
};

/// An array as one device sees it. This base is the simplest kind, for live memory, where there is
/// nothing to cut, copy or track. Only `plan_upload` may be called during a launch.
class Mirror {
 public:
  explicit Mirror(DevicePointer pointer = {}) : pointer_(pointer) {}
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  virtual ~Mirror() = default;

  /// Whether one buffer holds every row.
  virtual bool whole() const { return true; }
  /// The most of the device's own memory that one open window takes.
  virtual Index footprint() const { return 0; }
  /// The rows that one launch can address, if it starts with `claim`.
  virtual Range reach(Range /*claim*/, Access /*access*/) const { return {0, unlimited}; }
  /// Keeps the rows of `window` from being evicted, until the next `pin` or `close`.
  virtual void pin(Range /*window*/) {}
  /// Makes `window`, which is pinned, addressable.
  virtual Placement open(Range /*window*/, Access /*access*/) { return {pointer_}; }
  /// The pass is over.
  virtual void close() noexcept {}

  /// Whether rows reach the device by being copied.
  virtual bool copies() const { return false; }
  /// The rows that the device can read without a copy.
  virtual RangeSet resident() const { return RangeSet({0, unlimited}); }
  /// The rows that only the device has.
  virtual RangeSet newer() const { return {}; }
  /// Appends the copies that bring `rows`, which are open, up to date. They count as made.
  virtual void plan_upload(Range /*rows*/, std::vector<Copy>& /*copies*/) {}

  /// A launch has written `rows`.
  virtual void written(const RangeSet& /*rows*/) {}
  /// Brings the host's `rows` up to date.
  virtual void write_back(Range /*rows*/) {}
  /// Someone else is about to overwrite `rows`.
  virtual void invalidate(Range /*rows*/) {}

 private:
  DevicePointer pointer_;
};

}  // namespace scfree::detail
