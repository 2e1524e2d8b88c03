// The sizes that the hosts of tiled kernels work with.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>

#include <scfree/range.hpp>

namespace scfree::tuned {

/// The group that they are made for, and the smallest half of a half that they also work in.
inline constexpr int group_size = 256;
inline constexpr int least_group_size = 64;

/// The values of local memory that `emit_over_slices` takes: so many for each item, and so many
/// more.
inline constexpr Index slice_values_an_item = 8;
inline constexpr Index slice_padding = 32;

/// OpenCL C that has what `definitions` gives for the size of the group.
inline std::string by_group_size(const std::function<std::string(Index group)>& definitions) {
  std::string text;
  for (int group = group_size; group >= least_group_size; group /= 2)
    text += fmt::format("#if SCFREE_GROUP_SIZE == {}\n{}#endif\n", group, definitions(group));
  return text;
}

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
