#pragma once

#include <vector>

#include "device/device.hpp"
#include "memory/mirror.hpp"

namespace scfree::detail {

/// Zero copy without live sharing, for a device whose memory is the host's. It knows which rows the
/// device has been shown since the host last changed them. While a launch writes, the host must
/// write nothing in the same cache lines.
class MappedMirror final : public Mirror {
 public:
  /// Every buffer must begin on a page.
  static bool can_wrap(const Device& device, HostRows host);

  /// Wraps `host`, in as few buffers as the device allows.
  MappedMirror(const Device& device, HostRows host);
  /// `memory` has `host` from its start.
  MappedMirror(const Device& device, HostRows host, const MappedBuffer& memory);

  bool whole() const override { return segments_.count() == 1; }
  Range reach(Range claim) const override {
    return segments_.rows_of(segments_.holding(claim.begin));
  }
  Placement open(Range window, Access access) override;
  void plan_upload(Range rows, std::vector<Copy>& copies) override;
  void written(const RangeSet& rows) override;
  void invalidate(Range rows) override { shown_.remove(rows); }

 private:
  /// For `rows` within one segment.
  const MappedBuffer& buffer_of(Range rows) const {
    return buffers_[segments_.holding(rows.begin)];
  }
  Range bytes_of(Range rows) const;

  const Device* device_;
  HostRows host_;
  Segmentation segments_;
  std::vector<MappedBuffer> buffers_;
  RangeSet shown_;
};

}  // namespace scfree::detail
