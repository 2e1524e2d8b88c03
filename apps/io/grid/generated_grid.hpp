// The grids that drivers run on when they are given no file.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "io/grid/grid_reader.hpp"

namespace scfree::io {

/// The middle of a cell, in a grid that is stretched to the unit square or cube.
struct Place {
  double x;      ///< Along the last axis.
  double y;      ///< Along the axis before it.
  double z;      ///< 0.5 in 2-D.
  double width;  ///< Of the cell, along x.
};

/// A cell's value depends on its place alone, so that any rank and thread can make any cell.
struct ExampleGrid {
  std::string_view description;
  double (*value)(const Place&);
};

/// The extents in "1024x768", or in one number for every axis. Throws `InputError`, which names
/// `--generate`, unless they are those of a grid of 2 or 3 `dimensions`.
std::vector<std::int64_t> parse_extents(std::string_view size, int dimensions);

/// A grid of 32-bit floats, with a note that it is generated.
std::unique_ptr<GridReader> generate_grid(const std::vector<std::int64_t>& extents,
                                          const ExampleGrid& example);

}  // namespace scfree::io
