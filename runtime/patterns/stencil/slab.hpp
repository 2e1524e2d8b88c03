#pragma once

#include <vector>

#include "engine/stage.hpp"
#include "patterns/stencil/tile_sweeper.hpp"

namespace scfree::detail {

/// Which layers a pass reads beyond a worker's own.
struct HaloShape {
  const Stencil* stencil;
  PassSteps steps{};
  /// A device that holds all of a periodic grid wraps round by itself, and needs no halos.
  bool wraps_on_device = false;

  Index depth() const { return Index{steps.count} * stencil->reach().z; }
  /// What a worker that computes `layers` must have.
  Range readable(Range layers) const {
    return wraps_on_device ? stencil->shape().layers() : stencil->with_halos(layers, steps.count);
  }
  bool needs_before(Range layers) const { return readable(layers).begin < layers.begin; }
  bool needs_after(Range layers) const { return readable(layers).end > layers.end; }
};

/// Some of a worker's layers, as the tiles of one stage.
struct TiledLayers {
  Tiling tiling;
  bool needs_halos;

  /// A stage without arrays or code. A task is `chunk` tiles.
  Stage stage(std::optional<Index> chunk) const;
};

/// If it `overlaps` them with the halos' journey: the interior and then the ends, unless the layers
/// are too few for that. Else all at once.
std::vector<TiledLayers> cut_slab(const HaloShape& halos, Range layers, const TileCosts& costs,
                                  bool overlaps);

}  // namespace scfree::detail
