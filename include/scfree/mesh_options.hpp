#pragma once

#include <span>

namespace scfree {

/// How a mesh's nodes are divided into blocks, and among devices and ranks.
enum class Partition {
  automatic,  ///< `geometric` if there are coordinates, else `degree` if there are hubs, else
              ///< `graph`.
  geometric,  ///< By recursive bisection of the coordinates.
  graph,      ///< By METIS, which takes several times as long.
  degree,     ///< In ranges of nodes with about as many edges each: for power-law graphs.
};

/// How a `Mesh` is planned.
struct MeshOptions {
  /// 1 to 3 for each node. They serve only to partition, and are not kept.
  std::span<const double> coordinates{};
  /// Whether only the last node of each edge takes increments, through `Into`. The plan is then
  /// smaller, and such loops are faster.
  bool directed = false;
  /// How the nodes are divided.
  Partition partition = Partition::automatic;
};

}  // namespace scfree
