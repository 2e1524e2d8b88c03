// Vectors, and the faces of each shape of cell.
#pragma once

#include <array>
#include <cmath>
#include <span>

#include "io/mesh/cell_mesh.hpp"

namespace scfree::euler {

/// In 2-D the last component is 0.
using Vector = std::array<double, 3>;

inline Vector operator+(const Vector& a, const Vector& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
inline Vector operator-(const Vector& a, const Vector& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline Vector operator*(double s, const Vector& a) { return {s * a[0], s * a[1], s * a[2]}; }
inline double dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double length_of(const Vector& a) { return std::sqrt(dot(a, a)); }
inline Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// A row of an array that has `dimensions` columns.
inline Vector vector_at(std::span<const double> rows, int dimensions, Index row) {
  const double* const first = &rows[row * dimensions];
  return {first[0], first[1], dimensions == 3 ? first[2] : 0};
}

inline Vector point_of(const io::CellMesh& mesh, Index point) {
  return vector_at(mesh.points, mesh.dimensions, point);
}

/// A line, triangle or quadrilateral, as places among a cell's corners or as points of a mesh.
struct Face {
  int size = 0;
  std::array<int, 4> corners{};

  int after(int place) const { return corners[place + 1 == size ? 0 : place + 1]; }
  int before(int place) const { return corners[place == 0 ? size - 1 : place - 1]; }
};

/// If the cell has positive volume, its sides run anticlockwise round it (2-D), and its faces'
/// corners do as seen from outside (3-D). A line has no faces.
inline std::span<const Face> faces_of(io::Shape shape) {
  static constexpr std::array<Face, 3> triangle{{{2, {0, 1}}, {2, {1, 2}}, {2, {2, 0}}}};
  static constexpr std::array<Face, 4> quadrilateral{
      {{2, {0, 1}}, {2, {1, 2}}, {2, {2, 3}}, {2, {3, 0}}}};
  static constexpr std::array<Face, 4> tetrahedron{
      {{3, {0, 2, 1}}, {3, {0, 1, 3}}, {3, {1, 2, 3}}, {3, {2, 0, 3}}}};
  static constexpr std::array<Face, 6> hexahedron{{{4, {0, 3, 2, 1}},
                                                   {4, {4, 5, 6, 7}},
                                                   {4, {0, 1, 5, 4}},
                                                   {4, {1, 2, 6, 5}},
                                                   {4, {2, 3, 7, 6}},
                                                   {4, {3, 0, 4, 7}}}};
  static constexpr std::array<std::span<const Face>, 5> faces{
      {{}, triangle, quadrilateral, tetrahedron, hexahedron}};
  return faces[static_cast<std::size_t>(shape)];
}

}  // namespace scfree::euler
