// The rows of each part's ghosts, which pass through their array's buffer on the host.
#pragma once

#include <span>
#include <vector>

#include "engine/halo_exchange.hpp"
#include "patterns/mesh/mesh_values.hpp"

namespace scfree::detail {

/// Which rows go where, for one division of a rank's nodes.
struct GhostLists {
  GhostLists() = default;
  GhostLists(const DevicePool& devices, std::span<const Part> parts,
             std::span<const Neighbour> neighbours);

  Index received = 0;
  Index buffer_rows = 0;
  std::vector<Values<int>> exports;  ///< By part: its rows that anyone else needs.
  /// Rows of the buffer.
  std::vector<std::vector<int>> to_parts;
  std::vector<std::vector<int>> to_neighbours;
};

/// Collects in their buffers what the parts export of those of `arrays` that have changed.
void pack_exports(MeshState& mesh, std::span<MeshValues* const> arrays);

/// After that and an agreement: what brings their ghosts up to date. They count as current.
HaloPlan plan_ghosts(const MeshState& mesh, std::span<MeshValues* const> arrays);

}  // namespace scfree::detail
