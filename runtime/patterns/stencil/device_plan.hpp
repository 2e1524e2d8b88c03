#pragma once

#include <optional>

#include "device/capabilities.hpp"
#include "patterns/stencil/stencil.hpp"
#include "patterns/stencil/tiling.hpp"

namespace scfree::detail {

/// The SCFREE_SKELETON constants of cl_kernels/stencil/stencil.cl.
enum class Skeleton { stream, line, direct };

/// How a device's work-groups run a stencil. It does not depend on the grid's extents.
struct DevicePlan {
  /// The plan in which a step costs least, in groups of `group_size` if that is given.
  static DevicePlan choose(const Stencil& stencil, const Capabilities& device,
                           std::optional<int> group_size);

  int group_size() const { return items.y * items.x; }
  /// Tiles along x.
  Index across(const Stencil& stencil) const;
  TileCosts costs(const Stencil& stencil, int slots) const;

  Skeleton skeleton = Skeleton::direct;
  int depth = 1;             ///< The most steps in a pass.
  Axes<int> items{1, 1, 1};  ///< The group's shape,
  Axes<int> patch{1, 1, 1};  ///< and each item's cells.
  Index local_bytes = 0;
  int round = 1;  ///< As in cl_kernels/stencil/stencil_stream.cl.
};

}  // namespace scfree::detail
