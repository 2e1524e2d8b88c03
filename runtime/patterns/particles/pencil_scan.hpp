// The innermost loop of a neighbour search on the CPU.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "patterns/particles/cell_grid.hpp"

namespace scfree::detail {

/// A scan may read and write this many values past the end of what it uses.
inline constexpr Index scan_overrun = 16;

/// Puts in `found` the rows of `runs` that are near the row `own`, but for itself, and returns how
/// many. `at` has the spots, axis by axis.
using PencilScan = Index (*)(const CellGrid& grid, const std::array<const float*, 3>& at, int own,
                             std::span<const Range> runs, int* found);

PencilScan pencil_scan(std::size_t register_bytes);

}  // namespace scfree::detail
