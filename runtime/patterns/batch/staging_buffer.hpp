#pragma once

#include <cstddef>
#include <future>
#include <optional>

#include "device/live_memory.hpp"
#include "memory/device_memory.hpp"
#include "memory/pinned_buffer.hpp"

namespace scfree::detail {

/// The memory in which one batch's inputs, or its outputs, pass between the host and a device. On
/// the fused path the device addresses it, if it can: at any time if it is live, and else while it
/// is not mapped. Otherwise it is pinned, and has a twin on the device.
class StagingBuffer {
 public:
  /// Its commands go to `queue`.
  StagingBuffer(DeviceMemory& memory, cl::CommandQueue queue, Direction direction)
      : memory_(&memory), queue_(std::move(queue)), direction_(direction) {}
  StagingBuffer(const StagingBuffer&) = delete;
  StagingBuffer& operator=(const StagingBuffer&) = delete;
  ~StagingBuffer() { release(); }

  Index bytes() const { return bytes_; }
  /// Only while it is empty and the host's. A large buffer is pinned in the background.
  void resize(Index bytes);
  /// Whether it may be used after `resize`. Throws what went wrong there.
  bool is_ready();
  /// It may change when the host gets the buffer back.
  std::byte* host() const { return host_; }
  /// What the host last wrote, whoever has the buffer now and whatever became of the device.
  const std::byte* contents() const { return mapped_.host != nullptr ? mapped_.host : host_; }
  DevicePointer device() const;

  /// Begin to pass the buffer, of which the first `bytes` are in use.
  void hand_to(Direction side, Index bytes);
  bool has_arrived();

 private:
  void pin();
  void* map(cl_bool blocking, cl::Event* end);
  void release() noexcept;

  DeviceMemory* memory_;
  cl::CommandQueue queue_;
  Direction direction_;  // Of its contents.
  Index bytes_ = 0;
  std::optional<LiveMemory> live_;
  std::optional<MappedMemory> allocated_;
  MappedBuffer mapped_;  // That, or pinned memory.
  cl::Buffer twin_;
  std::byte* host_ = nullptr;  // Null while it is not mapped.
  std::future<void> pinning_;
  cl::Event passing_;
  double started_ = 0;
  Index copied_ = 0;
};

}  // namespace scfree::detail
