// The sizes that the hosts of tiled kernels work with.
#pragma once

#include <scfree/range.hpp>

namespace scfree::tuned {

inline constexpr int group_size = 256;
/// The values of local memory that `emit_over_slices` takes.
inline constexpr Index slice_values = Index{8} * (group_size + 4);

/// A device's order of summation: in each grain, every `slices`-th row in turn, and then the
/// slices.
struct Order {
  Index grain = 0;  ///< Both are 0 if any order will do.
  Index slices = 0;
};

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index unit) { return ceil_div(value, unit) * unit; }
constexpr Index triangle(Index side) { return side * (side + 1) / 2; }

}  // namespace scfree::tuned
