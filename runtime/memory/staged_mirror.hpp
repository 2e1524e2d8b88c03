#pragma once

#include <optional>
#include <vector>

#include "memory/device_memory.hpp"
#include "memory/mirror.hpp"

namespace scfree::detail {

/// A copy of an array in a device's own memory. It knows which rows are current and which only it
/// has, so that only changes move. Segments are allocated at first use and stay until evicted.
class StagedMirror final : public Mirror {
 public:
  StagedMirror(DeviceMemory& memory, HostRows host, Index segment_bytes);
  ~StagedMirror() override;

  bool whole() const override { return segments_.count() == 1; }
  Index footprint() const override { return std::max(bytes_of(0), buffers_[0].bytes); }
  bool try_cover(Range rows, HostRows window) override;
  Range reach(Range claim) const override;
  void pin(std::span<const Range> windows) override;
  bool try_reserve(Range window) override;
  Placement open(Range window, Access access) override;
  void close() noexcept override { pinned_.clear(); }

  bool copies() const override { return true; }
  RangeSet resident() const override { return current_; }
  RangeSet newer() const override { return newer_; }
  void plan_upload(Range rows, std::vector<Copy>& copies) override;

  void written(const RangeSet& rows) override;
  void plan_download(Range rows, std::vector<Copy>& copies) override;
  void write_back(Range rows) override;
  void invalidate(Range rows) override;

  /// Its device is lost, and with it every row.
  void forget() { current_ = newer_ = {}; }

  bool pinned() const { return !pinned_.empty(); }
  /// When the segment that `evict` would free was last used, if there is one.
  std::optional<Index> last_evictable_use() const;
  /// Frees the unpinned segment that was used last, after saving what only it holds.
  void evict();

 private:
  struct Segment {
    cl::Buffer buffer;
    Index bytes = 0;  // Of the buffer, which may have served a larger segment.
    Index last_use = 0;
  };

  std::optional<std::size_t> evictable(Index min_bytes = 0) const;
  void append_copies(const RangeSet& rows, std::vector<Copy>& copies) const;
  Index bytes_of(std::size_t segment) const {
    return segments_.rows_of(segment).size() * host_.row_bytes;
  }

  DeviceMemory* memory_;
  HostRows host_;
  Segmentation segments_;
  std::vector<Segment> buffers_;
  std::vector<std::size_t> pinned_;
  RangeSet current_;
  RangeSet newer_;
  bool may_be_downloading_ = false;  // Its buffers must then stay as they are.
};

}  // namespace scfree::detail
