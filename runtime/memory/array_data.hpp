#pragma once

#include <map>
#include <memory>

#include "device/live_memory.hpp"
#include "memory/device_memory.hpp"
#include "memory/mirror.hpp"

namespace scfree::detail {

/// An array's rows on the host, and its mirror on each device that has used it.
class ArrayData {
 public:
  /// Allocates zeroed rows, in memory that `sharer` addresses if there is one and it can.
  ArrayData(Index rows, Index row_bytes, const Device* sharer);
  /// Views the caller's memory.
  explicit ArrayData(HostRows view) : host_(view), is_view_(true) {}

  const HostRows& host() const { return host_; }
  Range all_rows() const { return {0, host_.rows}; }
  bool is_view() const { return is_view_; }

  /// The mirror on a device, made at first use: zero copy if that is the device's path and it can
  /// address the rows. For `Access::read_all` it is a single buffer, which may replace an earlier
  /// mirror.
  Mirror& mirror(DeviceMemory& memory, Access access);
  /// The mirror on a device, or null.
  Mirror* find_mirror(const DeviceMemory& memory) const;

  /// Brings the host's `rows` up to date.
  void fetch(Range rows);
  /// Drops the devices' copies of `rows`.
  void invalidate(Range rows);

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(void* pages) const;
  };

  std::unique_ptr<Mirror> make_mirror(DeviceMemory& memory, Index segment_bytes) const;

  HostRows host_;
  bool is_view_ = false;
  std::unique_ptr<void, Unmap> pages_;
  std::unique_ptr<LiveMemory> live_;
  const Device* sharer_ = nullptr;
  std::map<const DeviceMemory*, std::unique_ptr<Mirror>> mirrors_;
};

}  // namespace scfree::detail
