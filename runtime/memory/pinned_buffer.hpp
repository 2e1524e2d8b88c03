#pragma once

#include <cstddef>

#include "device/device.hpp"

namespace scfree::detail {

/// Host memory that a bus copies at full speed.
///
/// A driver holds up all copies while it pins. Memory that it allocates itself takes it almost a
/// millisecond a megabyte. So it gets pages that are already present, and huge ones if there are
/// enough, which take a seventh of that.
class PinnedBuffer {
 public:
  PinnedBuffer(const Device& device, Index bytes);

  const cl::Buffer& buffer() const { return buffer_; }
  /// Where mapping `buffer` puts it. It stays readable whatever becomes of the device.
  std::byte* host() const { return host_; }

 private:
  cl::Buffer buffer_;
  std::byte* host_;
};

}  // namespace scfree::detail
