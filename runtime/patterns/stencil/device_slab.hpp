#pragma once

#include "engine/device_selector.hpp"
#include "patterns/stencil/device_plan.hpp"
#include "patterns/stencil/slab.hpp"

namespace scfree::detail {

/// The most layers that each of a stencil's buffers can have on a device.
Index room_for_layers(const Stencil& stencil, const DeviceContext& device, Index workspace_bytes);

/// A device's part in a sweep. Its layers stay on it if they fit, halos included. Else they stream
/// through it, a stage at a time.
struct DeviceSlab {
  ReadyDevice ready;
  DevicePlan plan;
  Index room = 0;
  Range layers{};  ///< In this pass.

  bool streams(const Stencil& stencil, int steps) const {
    return stencil.with_halos(layers, steps).size() > room;
  }

  /// In its first passes, which `passes_run` counts, it has more tiles than mailboxes. That shows
  /// how many groups run at once. Throws `DeviceError` if not even one layer fits.
  std::vector<Stage> stages(const HaloShape& halos, bool halos_arrived,
                            const std::vector<ArrayUse>& tables, Index passes_run,
                            std::optional<Index> chunk) const;
};

}  // namespace scfree::detail
