#pragma once

#include <map>
#include <memory>
#include <span>
#include <utility>

#include "device/live_memory.hpp"
#include "memory/device_memory.hpp"
#include "memory/host_budget.hpp"
#include "memory/mirror.hpp"

namespace scfree::detail {

/// This rank's rows of an array, and their mirror on each device that has used them.
class ArrayData {
 public:
  /// Allocates zeroed rows, in memory that `sharer` addresses if there is one and it can.
  ArrayData(Range rows, Index row_bytes, const Device* sharer,
            HostBudget::Reservation reservation = {});
  /// Rows that stay in `store`.
  ArrayData(Range rows, Index row_bytes, std::unique_ptr<Store> store)
      : host_{nullptr, rows, row_bytes, store.get()}, store_(std::move(store)) {}
  /// Views the caller's memory.
  explicit ArrayData(HostRows view) : host_(view), is_view_(true) {}

  const HostRows& host() const { return host_; }
  Range all_rows() const { return host_.rows; }
  bool is_view() const { return is_view_; }
  /// The device through which it was allocated, or null.
  const Device* sharer() const { return sharer_; }
  /// Workers that write it at the same time must meet at multiples of this many rows.
  Index border_rows() const { return mapped_ ? line_rows() : 1; }

  /// The mirror on a device as a single buffer, which may replace an earlier mirror. It is zero
  /// copy if that is the device's path and it can address the rows.
  Mirror& whole_mirror(DeviceMemory& memory);
  /// Likewise, but in segments of which none takes more than `room` bytes of the device's memory.
  Mirror& segmented_mirror(DeviceMemory& memory, Index room);
  /// Likewise, but a single buffer of at most `room` rows, among which are `rows`. An array that is
  /// given such mirrors is given no others.
  Mirror& window_mirror(DeviceMemory& memory, Range rows, Index room);
  /// Whether `device` uses all the rows in place, as one buffer.
  bool addressed_by(const Device& device) const;
  /// The mirror on a device, or null.
  Mirror* find_mirror(const DeviceMemory& memory) const;

  /// Whether some rows are current only on a device.
  bool is_stale() const;
  /// Brings the host's `rows` up to date.
  void fetch(Range rows);
  /// Copies the current values of `rows` to `bytes`.
  void copy_out(Range rows, std::span<std::byte> bytes);
  /// Drops the devices' copies of `rows`.
  void invalidate(Range rows);
  /// After all rows have been updated in place: a device keeps only those that it updated.
  void drop_outdated_copies();

 private:
  struct FreePages {
    std::size_t bytes;
    void operator()(void* pages) const;
  };

  bool try_allocate_in(const Device& sharer);
  Index line_rows() const;
  HostRows from_line() const;
  bool can_wrap(const Device& device) const;
  std::unique_ptr<Mirror> make_mirror(DeviceMemory& memory, Index segment_bytes, Index room) const;
  Mirror& replace_mirror(DeviceMemory& memory, Index segment_bytes, Index room);

  HostRows host_;
  bool is_view_ = false;
  HostBudget::Reservation reservation_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<void, FreePages> pages_;
  std::unique_ptr<LiveMemory> live_;
  std::unique_ptr<MappedMemory> mapped_;
  const Device* sharer_ = nullptr;
  std::map<const DeviceMemory*, std::unique_ptr<Mirror>> mirrors_;
};

}  // namespace scfree::detail
