#pragma once

#include <span>
#include <vector>

#include "engine/compiled_kernel.hpp"
#include "engine/stage.hpp"
#include "workers/device_context.hpp"

namespace scfree::detail {

/// Keeps arrays on a device for the launches of one kernel, and sets that kernel's arguments.
/// It throws `cl::Error`, and `DeviceError` if the arrays do not fit together.
class DeviceBinding {
 public:
  struct BoundArray {
    const ArrayUse* use;
    Mirror* mirror;
    bool is_streamed;  ///< Copied claim by claim, and not all at once.
    Placement placement{};
  };

  /// Gives each array a mirror, so that the workspace, the others and one segment of each that has
  /// segments fit the device's memory together. It allocates nothing yet.
  DeviceBinding(DeviceContext& device, std::span<const ArrayUse> uses, Index workspace_bytes);
  DeviceBinding(const DeviceBinding&) = delete;
  DeviceBinding& operator=(const DeviceBinding&) = delete;
  ~DeviceBinding();

  std::span<const BoundArray> arrays() const { return arrays_; }
  /// How many segments of each streamed array fit.
  Index max_windows() const { return max_windows_; }

  /// Keeps the arrays from being evicted. Those in segments keep the rows of `windows`: the one
  /// that launches address, and then those that rows are staged for.
  void pin(std::span<const Range> windows);

  /// Pins and allocates them. Returns the copies that bring what is read and not streamed.
  std::vector<Copy> open(std::span<const Range> windows = {});

  /// Follows the kernel's own list.
  void set_arguments(CompiledKernel& kernel, std::span<const Parameter> parameters,
                     std::span<const StageValue> values) const;

  /// The launches have ended, and have written their rows.
  void commit();

 private:
  static Range rows_of(const ArrayUse& use, std::span<const Range> windows);

  DeviceContext* device_;
  Index workspace_bytes_;
  std::vector<BoundArray> arrays_;
  Index max_windows_ = unlimited;
  DevicePointer workspace_;
  bool may_be_copying_ = false;
};

/// Whether an input goes to a device all at once, and so must first be on the host.
bool travels_whole(const ArrayUse& use);

}  // namespace scfree::detail
