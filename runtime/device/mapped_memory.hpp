// Memory that a device uses in place, although no running kernel shares it with the host.
#pragma once

#include <cstddef>

#include "base/ranges.hpp"
#include "device/opencl.hpp"

namespace scfree::detail {

/// Which buffers a driver does not copy.
enum class InPlace {
  none,
  wrapped,    ///< `CL_MEM_USE_HOST_PTR` on whole pages, as on Intel's and AMD's integrated GPUs.
  allocated,  ///< Only `CL_MEM_ALLOC_HOST_PTR`, as on Arm's. Their caches may not be coherent.
};

inline constexpr Index page_bytes = 4096;
inline constexpr Index cache_line_bytes = 64;

/// A buffer and where the host has it. Either side sees what the other wrote only after one of the
/// calls here, which clean and invalidate the host's caches, in whole lines.
struct MappedBuffer {
  /// Wraps the host's memory at `first`, the start of a page, up to the end of the last line.
  static MappedBuffer wrap(const cl::Context& context, std::byte* first, Index bytes);

  /// Both only add to `queue`.
  void show_to_device(const cl::CommandQueue& queue, Range bytes) const;
  void show_to_host(const cl::CommandQueue& queue, Range bytes) const;

  cl::Buffer buffer;
  std::byte* host = nullptr;
};

/// Zeros in a buffer that the driver allocates. A spare page at its end stays mapped, which keeps
/// the whole at one address. Throws `cl::Error` where it does not.
class MappedMemory {
 public:
  MappedMemory(cl::CommandQueue queue, Index bytes);
  MappedMemory(const MappedMemory&) = delete;
  MappedMemory& operator=(const MappedMemory&) = delete;
  ~MappedMemory();

  const MappedBuffer& mapped() const { return mapped_; }

 private:
  cl::CommandQueue queue_;
  MappedBuffer mapped_;
  void* spare_page_ = nullptr;
};

}  // namespace scfree::detail
