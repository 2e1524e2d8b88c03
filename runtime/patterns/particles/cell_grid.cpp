#include "patterns/particles/cell_grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <scfree/error.hpp>

namespace scfree::detail {

CellGrid::CellGrid(Index particles, double radius, const std::array<double, 3>& sides)
    : columns{0, 1, 2} {
  // Squares of lengths must fit a float.
  const auto is_length = [](double length) { return length >= 1e-15 && length <= 1e15; };
  if (!is_length(radius) || !std::ranges::all_of(sides, is_length)) {
    throw InputError(fmt::format(
        "cannot connect particles within {} in a box of {} by {} by {}: each must be a length from "
        "1e-15 to 1e15",
        radius, sides[0], sides[1], sides[2]));
  }
  std::ranges::stable_sort(columns, {}, [&](int column) { return sides[column]; });
  const double rounding = sides[columns[2]] * 0x1p-21;
  squared_radius = static_cast<float>((radius + rounding) * (radius + rounding));

  // Short cells along a pencil spare a search the ends of three long ones.
  constexpr std::array<double, 3> cells_in_a_width{4, 1, 1};
  const double max_cells = std::clamp(2.0 * static_cast<double>(particles), 512.0, 1e9);
  const double min_width = radius + 2 * rounding;
  std::array<double, 3> counts{};
  for (double width = min_width; counts[0] == 0 || counts[0] * counts[1] * counts[2] > max_cells;
       width *= 1.25) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      counts[axis] =
          std::max(1.0, std::floor(sides[columns[axis]] * cells_in_a_width[axis] / width));
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    cells[axis] = static_cast<int>(counts[axis]);
    box[axis] = static_cast<float>(sides[columns[axis]]);
  }
  reach =
      static_cast<int>(std::min(std::ceil(min_width * counts[0] / sides[columns[0]]), counts[0]));
}

}  // namespace scfree::detail
