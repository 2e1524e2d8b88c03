// A plane through a mesh, and the values on it as pixels.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/mesh/cell_mesh.hpp"

namespace scfree::euler {

struct Interval {
  double low = 0;
  double high = 0;

  double length() const { return high - low; }
  double middle() const { return (low + high) / 2; }
};

/// A window on a plane that holds the x axis, in square pixels.
struct Section {
  int up = 1;        ///< The axis that points up: 1 for y, 2 for z.
  double level = 0;  ///< In 3-D, the plane's place along the remaining axis.
  Interval across;
  Interval upward;
  int rows = 0;
  int columns = 0;
  std::vector<double> samples;  ///< Row by row from the top; NaN outside the mesh.
};

inline constexpr int max_section_pixels = 720;  ///< Along each axis.

/// Interpolates `values`, one for each point, round the `walls` that the plane meets, or else over
/// the whole mesh. In 3-D the plane cuts the span, y, in the middle of the walls, or z if the mesh
/// is a slab: less than half as thick in z as in y. The mesh is one that `median_dual` accepts.
Section sample_section(const io::CellMesh& mesh, std::span<const double> values,
                       std::span<const std::string> walls);

}  // namespace scfree::euler
