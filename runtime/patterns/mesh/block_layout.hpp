#pragma once

#include <span>
#include <vector>

#include "patterns/mesh/lists.hpp"
#include "patterns/mesh/topology.hpp"

namespace scfree::detail {

/// Every node of a mesh in its block. It depends on the mesh alone, and not on who runs it.
struct BlockLayout {
  /// Keeps to `order`, but that hubs come first and each block is sorted by its nodes' lists.
  BlockLayout(CpuPool& cpu, const Topology& topology, std::vector<int> order);

  std::vector<int> nodes;      ///< The caller's number of the node at each position,
  std::vector<int> positions;  ///< and the reverse.
  std::vector<WeighedBlock> blocks;
  std::vector<int> list_diagonals;  ///< By slice and list.
};

/// How many of a node's `entries` go to the ELL row `ell_row` of its 2^`spread`.
constexpr int entries_of_ell_row(int entries, int ell_row, int spread) {
  return (entries >> spread) + (ell_row < (entries & ((1 << spread) - 1)) ? 1 : 0);
}

/// Cuts blocks into ranges of about a given share of their work.
class WorkScale {
 public:
  explicit WorkScale(std::span<const WeighedBlock> blocks);

  /// The border that has `share` of the work before it.
  Index border(double share) const;
  double share_of(Range blocks) const;

 private:
  std::vector<double> before_;
};

}  // namespace scfree::detail
