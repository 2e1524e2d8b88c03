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

inline constexpr int block_slices = block_seats / slice_seats;

/// A block, with what scheduling must know of it.
struct WeighedBlock {
  NodeBlock block;
  Index visits = 0;  ///< Padding included.
  bool has_ghosts = false;

  /// A seat costs about as much as six visits.
  Index work() const { return visits + 6 * (Index{block.nodes} << block.spread); }
};

struct Lists {
  /// Sets `blocks`, `units` and `interior`. Blocks with no edges are left out.
  void schedule(const Machine& machine, std::span<const WeighedBlock> weighed);
  /// What a kernel takes, in its order.
  std::array<ArrayData*, 5> arrays() const {
    return {&units.data(), &blocks.data(), &first_rows.data(), &counts.data(), &others.data()};
  }

  int arity = 2;
  int per_seat = 2;
  Index block_count = 0;
  Index interior = 0;  ///< The blocks that have no ghosts, which come first.
  Values<NodeBlock> blocks;
  /// Tasks are ranges of *units*, which are as many as the blocks but each about the same work.
  /// This has the first block of each, and then the end of the last.
  Values<int> units;
  Values<std::uint32_t> first_rows;  ///< With the end of the last list.
  Values<int> counts;
  Values<int> others;
  bool padded = true;  ///< Whether `others` has a node wherever a CPU slot reads one.
};

/// Renumbers the nodes in `lists` so that those of `owned` begin at 0, and the *ghosts*, all
/// others, follow in their order. Returns the ghosts' old numbers, which are below `universe`, and
/// sets `has_ghosts`. The blocks are in the order of their slices.
std::vector<int> localize(Team& team, Lists& lists, std::span<WeighedBlock> blocks, Range owned,
                          Index universe);

/// Pads lists that a device made.
void pad(Lists& lists);

}  // namespace scfree::detail
