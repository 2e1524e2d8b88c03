// The picture of a 2-D grid, with a colour for each value.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace scfree::plot {

inline constexpr std::int64_t max_heat_map_samples = 512;  ///< Along each axis.

struct HeatMap {
  std::string title;
  std::string value_name;
  std::int64_t rows = 0;  ///< Of the grid, for the axes.
  std::int64_t columns = 0;
  std::int64_t sample_rows = 0;
  std::int64_t sample_columns = 0;
  std::vector<double> samples;  ///< Spread evenly over the grid, row by row, with row 0 on top.
};

/// An SVG document: the samples as an embedded PNG, beside a colour bar that spans the finite
/// ones. The others are grey. Cells are square, unless the grid is too thin to see that way.
/// Throws `Error` if the sizes in `map` are out of range or disagree.
std::string draw_heat_map(const HeatMap& map);

}  // namespace scfree::plot
