#pragma once

#include "patterns/stencil/stencil.hpp"
#include "patterns/stencil/tiling.hpp"

namespace scfree::detail {

/// The tiles of CPU slots: as wide as lets the planes of all steps stay in a core's own cache.
struct CpuPlan {
  /// The cheapest for passes of `depth` steps.
  CpuPlan(const Stencil& stencil, int depth, std::size_t register_bytes);

  /// The steps in a pass at which a step is cheapest. Throws `InputError` if even one step needs
  /// too much memory.
  static int best_depth(const Stencil& stencil, std::size_t register_bytes);

  TileCosts costs(const Stencil& stencil, int slots) const;

  /// Rows of a plane begin on a cache line.
  static constexpr Index aligned_cells = 16;

  int depth;
  Index width = 1;   ///< The cells that a tile has in a row,
  Index height = 1;  ///< and its rows in a plane.
  Index across = 1;  ///< Tiles along x.
  Index columns = 1;
  double cycles;        ///< About what a step of one cell takes.
  bool spills = false;  ///< Whether the planes exceed the cache.

  // A plane, in cells.
  Index lead = 0;  ///< Before its first column.
  Index pitch = 0;
  Index plane_size = 0;
};

/// How many planes of `field` a tile holds at once, in a pass of `depth` steps.
Index planes_held(const Stencil& stencil, const Field& field, int depth);

}  // namespace scfree::detail
