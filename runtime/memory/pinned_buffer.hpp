#pragma once

#include <cstddef>

#include "device/device.hpp"
#include "memory/array_data.hpp"

namespace scfree::detail {

/// Host memory that a bus copies at full speed.
///
/// A driver holds up all copies while it pins. Memory that it allocates itself takes it almost a
/// millisecond a megabyte, and huge pages that are already present a seventh of that.
class PinnedBuffer {
 public:
  PinnedBuffer(const Device& device, Index bytes) : pages_(Range{0, 1}, bytes, nullptr) {
    constexpr Index page_bytes = 4096;
    for (Index offset = 0; offset < bytes; offset += page_bytes) host()[offset] = {};
    buffer_ = cl::Buffer(device.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, host());
  }

  const cl::Buffer& buffer() const { return buffer_; }
  /// Where `buffer` is while it is mapped. It stays readable whatever becomes of the device.
  std::byte* host() const { return pages_.host().values; }

 private:
  ArrayData pages_;
  cl::Buffer buffer_;
};

}  // namespace scfree::detail
