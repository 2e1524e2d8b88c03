#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <vector>

#include "drivers/mock/profiles.hpp"

namespace scfree::mock {

/// A buffer whose host and device see different memory, which is kept alike as a profile says.
class Shadow {
 public:
  /// With no `host`, it allocates that side too.
  Shadow(HostBuffer kind, std::byte* host, std::size_t bytes)
      : kind_(kind),
        device_(lines_in(bytes)),
        own_host_(host == nullptr ? lines_in(bytes) : 0),
        clean_(own_host_),
        is_cached_(own_host_.size()),
        host_(host != nullptr ? host : own_host_.front().bytes.data()) {}

  std::byte* host() const { return host_; }
  std::byte* device() { return device_.front().bytes.data(); }

  // Both return the bytes that they have copied in secret.

  std::size_t to_device(std::size_t offset, std::size_t bytes) {
    if (kind_ == HostBuffer::copied)
      return std::memcpy(device() + offset, host_ + offset, bytes), bytes;
    for (std::size_t i = offset / sizeof(Line); i < lines_in(offset + bytes); ++i) {
      if (is_dirty(i)) device_[i] = clean_[i] = own_host_[i];
    }
    return 0;
  }

  /// A cache loses the changes in the lines that it drops.
  std::size_t to_host(std::size_t offset, std::size_t bytes) {
    if (kind_ == HostBuffer::copied)
      return std::memcpy(host_ + offset, device() + offset, bytes), bytes;
    for (std::size_t i = offset / sizeof(Line); i < lines_in(offset + bytes); ++i)
      own_host_[i] = clean_[i] = device_[i];
    return 0;
  }

  /// The device is idle. The host sees what it wrote to lines that were never in a cache.
  void settle() {
    for (std::size_t i = 0; kind_ == HostBuffer::incoherent && i < device_.size(); ++i) {
      if (is_cached_[i] || is_dirty(i) || device_[i] == clean_[i]) continue;
      own_host_[i] = clean_[i] = device_[i];
      is_cached_[i] = true;
    }
  }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes{};

    bool operator==(const Line& other) const {
      return std::memcmp(this, &other, sizeof other) == 0;
    }
  };

  static std::size_t lines_in(std::size_t bytes) {
    return (bytes + sizeof(Line) - 1) / sizeof(Line);
  }

  bool is_dirty(std::size_t line) {
    if (own_host_[line] == clean_[line]) return false;
    is_cached_[line] = true;
    return true;
  }

  HostBuffer kind_;
  std::vector<Line> device_;
  std::vector<Line> own_host_;
  std::vector<Line> clean_;  // What the host's lines were when they were last cleaned.
  std::vector<bool> is_cached_;
  std::byte* host_;
};

}  // namespace scfree::mock
