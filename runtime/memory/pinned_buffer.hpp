#pragma once

#include <cstddef>
#include <memory>

#include "device/device.hpp"

namespace scfree::detail {

/// Host memory that a bus copies at full speed.
///
/// A driver holds up all copies while it pins. Memory that it allocates itself takes it almost a
/// millisecond a megabyte, and huge pages that are already present a seventh of that.
class PinnedBuffer {
 public:
  PinnedBuffer(const Device& device, Index bytes);

  const cl::Buffer& buffer() const { return buffer_; }
  /// Where `buffer` is while it is mapped. It stays readable whatever becomes of the device.
  std::byte* host() const { return pages_.get(); }

 private:
  struct Unmap {
    Index bytes;
    void operator()(std::byte* pages) const;
  };

  std::unique_ptr<std::byte, Unmap> pages_;
  cl::Buffer buffer_;
};

}  // namespace scfree::detail
