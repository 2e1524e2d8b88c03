#pragma once

#include <cstddef>

#include <scfree/range.hpp>

#include "device/opencl.hpp"

namespace scfree::detail {

/// The ways in which a running kernel may share memory with the host.
enum class Sharing { none, svm, host_buffer };

/// Zeroed memory that the host and a running kernel both address, if the live test has passed.
/// Freeing it waits for kernels on some drivers, so it must not happen during a launch.
class LiveMemory {
 public:
  /// `atomics` asks for memory that both sides may use atomically.
  LiveMemory(const cl::CommandQueue& queue, Sharing sharing, Index bytes, bool atomics);
  LiveMemory(const LiveMemory&) = delete;
  LiveMemory& operator=(const LiveMemory&) = delete;
  ~LiveMemory();

  std::byte* host() const { return host_; }
  DevicePointer device() const { return {buffer_(), buffer_() == nullptr ? host_ : nullptr}; }

 private:
  cl::CommandQueue queue_;
  cl::Context context_;
  cl::Buffer buffer_;
  std::byte* host_ = nullptr;
};

}  // namespace scfree::detail
