#pragma once

#include <span>
#include <vector>

#include "solvers/coulomb/coulomb.hpp"

namespace scfree::coulomb {

/// A grid of points with square cells, for a picture.
struct Plane {
  int normal = 2;  ///< The axis that is constant.
  int across = 0;  ///< The one that rises along a row.
  int down = 1;    ///< The one that falls from row to row.
  int rows = 0;
  int columns = 0;
  std::vector<Point> points{};
};

/// Covers the centres with up to `samples` points each way. It lies across the axis along which
/// they spread least, and passes through the middle one along that axis.
Plane plane_through(std::span<const Centre> centres, int samples);

}  // namespace scfree::coulomb
