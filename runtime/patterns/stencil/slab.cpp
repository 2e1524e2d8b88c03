#include "patterns/stencil/slab.hpp"

#include "schedule/policies/dynamic.hpp"

namespace scfree::detail {

Stage TiledLayers::stage(std::optional<Index> chunk) const {
  return {.tasks = {0, tiling.count()},
          .policy = std::make_unique<DynamicPolicy>(chunk.value_or(1)),
          .needs_halos = needs_halos,
          .has_even_tasks = true};
}

std::vector<TiledLayers> cut_slab(const HaloShape& halos, Range layers, const TileCosts& costs,
                                  bool overlaps) {
  // Each cut makes both sides compute the other's halo.
  constexpr Index halos_worth_a_cut = 8;
  const Index depth = halos.depth();
  const bool before = halos.needs_before(layers);
  const bool after = halos.needs_after(layers);
  if (!overlaps || !(before || after) || layers.size() < halos_worth_a_cut * depth)
    return {{cut_into_tiles(layers, costs), before || after}};
  const Range interior{layers.begin + (before ? depth : 0), layers.end - (after ? depth : 0)};
  const Range ends{before ? layers.begin : interior.end, after ? layers.end : interior.begin};
  return {{cut_into_tiles(interior, costs), false},
          {before && after ? cut_ends(ends, depth, costs.columns)
                           : Tiling{ends, depth, depth, costs.columns},
           true}};
}

}  // namespace scfree::detail
