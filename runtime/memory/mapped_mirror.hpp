#pragma once

#include <vector>

#include "device/device.hpp"
#include "memory/mirror.hpp"

namespace scfree::detail {

/// Zero copy without live sharing, for a device whose memory is the host's. Buffers wrap the host's
/// rows. An output's buffer covers only the device's own claim, which the host leaves alone until
/// it is mapped after the launch.
class MappedMirror final : public Mirror {
 public:
  /// Drivers wrap memory in place only from the start of a page.
  static bool can_wrap(const Device& device, HostRows host);

  MappedMirror(const Device& device, HostRows host, Index segment_bytes)
      : device_(&device), host_(host), segments_(host, segment_bytes), inputs_(segments_.count()) {}

  bool whole() const override { return segments_.count() == 1; }
  Range reach(Range claim, Access access) const override;
  Placement open(Range window, Access access) override;
  void close() noexcept override { const cl::Buffer released = std::move(output_); }
  void written(const RangeSet& rows) override;
  void invalidate(Range rows) override;

 private:
  cl::Buffer wrap(Range rows, cl_mem_flags flags) const;

  const Device* device_;
  HostRows host_;
  Segmentation segments_;
  std::vector<cl::Buffer> inputs_;
  cl::Buffer output_;
  Range output_rows_;
};

}  // namespace scfree::detail
