#pragma once

#include <array>
#include <cstdint>
#include <span>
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

constexpr int dimensions_of(Shape shape) {
  return shape == Shape::line ? 1 : shape <= Shape::quadrilateral ? 2 : 3;
}

struct Cells {
  std::vector<Shape> shapes;
  std::vector<int> corners;  ///< Each cell's points in turn, numbered from 0.

  void add(Shape shape, std::span<const int> points) {
    shapes.push_back(shape);
    corners.insert(corners.end(), points.begin(), points.end());
  }
};

/// Calls `visit(shape, corners)` for each of `cells` in turn.
template <class Visit>
void for_each_cell(const Cells& cells, const Visit& visit) {
  const int* first = cells.corners.data();
  for (const Shape shape : cells.shapes) {
    visit(shape, std::span(first, corner_count(shape)));
    first += corner_count(shape);
  }
}

/// A named part of the boundary: lines in 2-D, triangles and quadrilaterals in 3-D.
struct Marker {
  std::string name;
  Cells faces;
};

/// A mesh as a file has it. Cells may be in either orientation, some points may belong to no cell,
/// and the markers need neither cover the boundary nor lie on it.
struct CellMesh {
  int dimensions = 2;
  std::vector<double> points;  ///< `dimensions` coordinates for each.
  Cells cells;
  std::vector<Marker> markers;

  Index point_count() const { return std::ssize(points) / dimensions; }
};

/// Keeps, in their order, the points that are their own heirs. Cells and markers take the heir,
/// which is one of those, in the place of each other point; one that they lack needs none.
void merge_points(CellMesh& mesh, std::span<const int> heirs);

}  // namespace scfree::io
