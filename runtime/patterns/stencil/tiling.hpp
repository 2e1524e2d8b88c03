#pragma once

#include <algorithm>

#include "base/range_set.hpp"

namespace scfree::detail {

/// Layers cut into tiles, which are tasks: *runs* of layers, each cut into the same `columns`.
/// `scfree_tile_layers` in cl_kernels/stencil/stencil.cl numbers them alike.
struct Tiling {
  Range layers;
  Index run = 1;     ///< The layers in a run,
  Index stride = 1;  ///< and from one run to the next.
  Index columns = 1;

  Index count() const { return ceil_div(layers.size(), stride) * columns; }
  Range layers_of(Index tile) const {
    const Index begin = layers.begin + tile / columns * stride;
    return {begin, std::min(layers.end, begin + run)};
  }
};

/// What decides the best length of a run on one worker.
struct TileCosts {
  Index columns = 1;
  Index slots = 1;
  Index overhead = 0;  ///< What starting a tile costs, in layers.
  Index longest_run = 1;
  bool lockstep = true;  ///< Whether slots take equally long for equal tiles.
};

/// Cuts `layers` so that the slots finish them soonest.
Tiling cut_into_tiles(Range layers, const TileCosts& costs);

/// Only the first and the last `run` of `layers`, which has at least twice that many.
inline Tiling cut_ends(Range layers, Index run, Index columns) {
  return {layers, run, layers.size() - run, columns};
}

}  // namespace scfree::detail
