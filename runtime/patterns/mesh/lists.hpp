// The edges of some nodes, in the layout of include/scfree/detail/mesh_loop.hpp.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <scfree/detail/mesh_loop.hpp>

#include "data/values.hpp"
#include "workers/cpu_pool.hpp"

namespace scfree::detail {

inline constexpr int block_slices = block_height / slice_height;

/// A block, with what scheduling must know of it.
struct WeighedBlock {
  NodeBlock block;
  Index entries = 0;  ///< Padding included.
  bool has_ghosts = false;

  /// An ELL row costs about as much as six entries.
  Index work() const { return entries + 6 * (Index{block.nodes} << block.spread); }
};

struct Lists {
  /// Sets `blocks`, `units` and `interior`. Blocks with no edges are left out.
  void schedule(const DevicePool& devices, std::span<const WeighedBlock> weighed);
  /// What a kernel takes, and how it declares them.
  static constexpr std::array declarations{
      "int* restrict scfree_units", "ScfreeBlock* restrict scfree_blocks",
      "uint* restrict scfree_first_diagonals", "int* restrict scfree_list_counts",
      "int* restrict scfree_others"};
  std::array<ArrayData*, declarations.size()> arrays() const {
    return {&units.data(), &blocks.data(), &first_diagonals.data(), &counts.data(), &others.data()};
  }

  int arity = 2;
  int per_ell_row = 2;
  Index block_count = 0;
  Index interior = 0;  ///< The blocks that have no ghosts, which come first.
  Values<NodeBlock> blocks;
  /// Tasks are ranges of *units*, which are as many as the blocks but each about the same work.
  /// This has the first block of each, and then the end of the last.
  Values<int> units;
  Values<std::uint32_t> first_diagonals;  ///< With the end of the last list.
  Values<int> counts;
  Values<int> others;
  bool padded = true;  ///< Whether `others` has a node wherever a CPU slot reads one.
};

/// Renumbers the nodes in `lists` so that those of `owned` begin at 0, and the *ghosts*, all
/// others, follow in their order. Returns the ghosts' old numbers, which are below `universe`, and
/// sets `has_ghosts`. The blocks are in the order of their slices.
std::vector<int> localize(CpuPool& cpu, Lists& lists, std::span<WeighedBlock> blocks, Range owned,
                          Index universe);

/// Pads lists that a device made.
void pad(Lists& lists);

}  // namespace scfree::detail
