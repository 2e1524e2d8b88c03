#include "patterns/stencil/tiling.hpp"

#include <limits>

namespace scfree::detail {

/// Tiles run in waves, of one for each slot. Few waves waste slots in the last, and many waste the
/// start of each tile.
Tiling cut_into_tiles(Range layers, const TileCosts& costs) {
  constexpr Index max_further_waves = 32;
  const Index fewest_runs = ceil_div(layers.size(), costs.longest_run);
  const Index fewest_waves = ceil_div(fewest_runs * costs.columns, costs.slots);
  Tiling best;
  Index least = std::numeric_limits<Index>::max();
  const auto consider = [&](Index runs) {
    const Index run = ceil_div(layers.size(), std::max(runs, fewest_runs));
    const Tiling tiling{layers, run, run, costs.columns};
    const bool ragged = !costs.lockstep && costs.slots > 1 && tiling.count() > 1;
    const Index time =
        (ceil_div(tiling.count(), costs.slots) + (ragged ? 1 : 0)) * (run + costs.overhead);
    if (time >= least) return;
    least = time;
    best = tiling;
  };
  consider(fewest_runs);
  for (Index waves = fewest_waves; waves <= fewest_waves + max_further_waves; ++waves)
    consider(waves * costs.slots / costs.columns);
  return best;
}

}  // namespace scfree::detail
