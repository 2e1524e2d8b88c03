#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::io {

/// Corners are in VTK's order, which is also SU2's and Gmsh's.
enum class Shape : std::uint8_t { line, triangle, quadrilateral, tetrahedron, hexahedron };

constexpr int corner_count(Shape shape) {
  constexpr std::array counts{2, 3, 4, 4, 8};
  return counts[static_cast<std::size_t>(shape)];
}

struct Cells {
  std::vector<Shape> shapes;
  std::vector<int> corners;  ///< Each cell's points in turn, numbered from 0.
};

/// A named part of the boundary: lines in 2-D, triangles and quadrilaterals in 3-D.
struct Marker {
  std::string name;
  Cells faces;
};

/// A mesh as a file has it. Cells may be in either orientation, some points may belong to no cell,
/// and the markers need not cover the boundary.
struct CellMesh {
  int dimensions = 2;
  std::vector<double> points;  ///< `dimensions` coordinates for each.
  Cells cells;
  std::vector<Marker> markers;

  Index point_count() const { return std::ssize(points) / dimensions; }
};

}  // namespace scfree::io
