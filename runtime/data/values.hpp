#pragma once

#include <memory>
#include <span>
#include <utility>

#include "memory/array_data.hpp"
#include "workers/device_pool.hpp"

namespace scfree::detail {

/// Zeroed rows that a device on the fused path can address.
inline std::unique_ptr<ArrayData> make_rows(const DevicePool& devices, Index rows,
                                            Index row_bytes) {
  return std::make_unique<ArrayData>(Range{0, rows}, row_bytes, devices.sharer());
}

/// An array of the runtime's own, which devices may mirror.
template <class T>
class Values {
 public:
  Values() : data_(std::make_unique<ArrayData>(Range{}, sizeof(T), nullptr)) {}
  Values(const DevicePool& devices, Index count) : data_(make_rows(devices, count, sizeof(T))) {}

  Index size() const { return data_->all_rows().size(); }
  ArrayData& data() const { return *data_; }

  /// Makes room for at least `count` values, and may lose those that it has.
  void reserve(const DevicePool& devices, Index count) {
    if (count > size()) *this = Values(devices, count + count / 16);
  }

  /// The current values of `some`, and whatever the host has of the others.
  std::span<const T> read(Range some) const {
    data_->fetch(some);
    return on_host();
  }
  std::span<const T> read() const { return read(data_->all_rows()); }
  /// The host's values, of which the caller replaces `some`.
  std::span<T> write(Range some) {
    data_->invalidate(some);
    return on_host();
  }
  std::span<T> write() { return write(data_->all_rows()); }

 private:
  std::span<T> on_host() const {
    return {reinterpret_cast<T*>(data_->host().values), static_cast<std::size_t>(size())};
  }

  std::unique_ptr<ArrayData> data_;
};

/// The host's values of `array`, as `T`.
template <class T>
T* host_values(const ArrayData& array) {
  return reinterpret_cast<T*>(array.host().values);
}

}  // namespace scfree::detail
