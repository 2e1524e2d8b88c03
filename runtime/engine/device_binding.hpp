#pragma once

#include <vector>

#include "memory/array_data.hpp"
#include "workers/device_context.hpp"

namespace scfree::detail {

/// What some work does with an array.
struct RowUse {
  ArrayData* array;
  Range read;
  Range written{};
};

inline RowUse reading_all(ArrayData& array) { return {&array, array.all_rows()}; }

/// Readies the host's rows for such work on the CPU.
void use_on_host(std::span<const RowUse> uses);

/// Keeps arrays on a device, each as one buffer, for the launches of one kernel.
class Lease {
 public:
  /// Brings the rows that are read, and throws `DeviceError` if the arrays do not fit together.
  Lease(DeviceContext& accelerator, std::vector<RowUse> uses);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  std::size_t size() const { return uses_.size(); }
  const DevicePointer& pointer(std::size_t use) const { return pointers_[use]; }
  /// Whether any of them is a copy.
  bool copies() const;
  /// The launches have ended, and have written their rows.
  void commit();

 private:
  void open();
  void close() noexcept;

  DeviceContext* accelerator_;
  std::vector<RowUse> uses_;
  std::vector<Mirror*> mirrors_;
  std::vector<DevicePointer> pointers_;
  bool committed_ = false;
};

}  // namespace scfree::detail
