#include "solvers/coulomb/plane.hpp"

#include <algorithm>

namespace scfree::coulomb {

Plane plane_through(std::span<const Centre> centres, int samples) {
  constexpr double margin_in_widths = 2.5;
  const double softest = std::ranges::min(centres, {}, &Centre::exponent).exponent;
  Point middle{};
  Point median{};
  Point extent{};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> places;
    for (const Centre& centre : centres) places.push_back(centre.position[axis]);
    std::ranges::sort(places);
    middle[axis] = (places.front() + places.back()) / 2;
    median[axis] = places[places.size() / 2];
    extent[axis] = places.back() - places.front() + 2 * margin_in_widths / std::sqrt(softest);
  }

  Plane plane;
  for (const int axis : {1, 0}) {
    if (extent[axis] < extent[plane.normal]) plane.normal = axis;
  }
  plane.across = plane.normal == 0 ? 1 : 0;
  plane.down = plane.normal == 2 ? 1 : 2;
  const double step = std::max(extent[plane.across], extent[plane.down]) / samples;
  const auto count = [&](int axis) {
    return static_cast<int>(std::max(2L, std::lround(extent[axis] / step)));
  };
  plane.rows = count(plane.down);
  plane.columns = count(plane.across);
  for (int row = 0; row < plane.rows; ++row) {
    for (int column = 0; column < plane.columns; ++column) {
      Point& point = plane.points.emplace_back(median);
      point[plane.across] = middle[plane.across] + (column - (plane.columns - 1) / 2.0) * step;
      point[plane.down] = middle[plane.down] - (row - (plane.rows - 1) / 2.0) * step;
    }
  }
  return plane;
}

}  // namespace scfree::coulomb
