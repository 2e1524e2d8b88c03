#pragma once

#include <array>

#include <scfree/range.hpp>

namespace scfree::detail {

/// A particle's place in the box, and its cell. cl_kernels/particles/cells.cl reads it as a
/// `float4`.
struct Spot {
  std::array<float, 3> at;
  int cell;
};

/// Cells that fill a periodic box. Its axes are ordered from the shortest side to the longest:
/// cells form *pencils* along the first, and pencils form *layers* across the last. A particle's
/// neighbours lie in the adjacent pencils, within `reach` cells along them.
/// cl_kernels/particles/cells.cl has the same layout.
struct CellGrid {
  CellGrid() = default;
  /// Throws `InputError`.
  CellGrid(Index particles, double radius, const std::array<double, 3>& sides);

  Index layer_cells() const { return Index{cells[0]} * cells[1]; }
  int layer_of(const Spot& spot) const { return static_cast<int>(spot.cell / layer_cells()); }

  std::array<int, 3> columns{};  ///< Of a position, for each axis.
  std::array<int, 3> cells{};
  std::array<float, 3> box{};
  int reach = 1;
  float squared_radius = 0;  ///< With room for rounding.
};

/// The cells within `reach` of `cell` on an axis of `count`, each once. It may begin below 0 and
/// end beyond `count`, where it wraps round.
constexpr Range around(Index cell, Index reach, Index count) {
  return 2 * reach + 1 >= count ? Range{0, count} : Range{cell - reach, cell + reach + 1};
}

}  // namespace scfree::detail
