// Small meshes of every shape of cell, as untidy as a file may have them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "io/mesh/cell_mesh.hpp"

namespace scfree::euler::test {

using io::Shape;
using Counts = std::array<int, 3>;
using Names = std::vector<std::string>;

inline constexpr std::array cell_shapes{Shape::triangle, Shape::quadrilateral, Shape::tetrahedron,
                                        Shape::hexahedron};

inline void add(io::Cells& cells, Shape shape, const std::vector<int>& corners) {
  cells.shapes.push_back(shape);
  cells.corners.insert(cells.corners.end(), corners.begin(), corners.end());
}

/// One runs anticlockwise, and the other clockwise.
inline io::CellMesh square_of_two_triangles() {
  return {
      2, {0, 0, 1, 0, 1, 1, 0, 1}, {{Shape::triangle, Shape::triangle}, {0, 1, 2, 0, 3, 2}}, {}};
}

/// Fills the square or cube from `first` along `strides`. Simplices are the paths from its first
/// corner to its last, so those of neighbours match.
inline void fill(io::Cells& cells, bool with_simplices, int first, std::vector<int> strides) {
  const std::size_t dimensions = strides.size();
  if (with_simplices || dimensions == 1) {
    constexpr std::array simplices{Shape::line, Shape::triangle, Shape::tetrahedron};
    do {
      std::vector path{first};
      for (const int stride : strides) path.push_back(path.back() + stride);
      add(cells, simplices[dimensions - 1], path);
    } while (std::next_permutation(strides.begin(), strides.end()));
    return;
  }
  std::vector corners{first, first + strides[0], first + strides[0] + strides[1],
                      first + strides[1]};
  for (int i = 0; dimensions == 3 && i < 4; ++i) corners.push_back(corners[i] + strides[2]);
  add(cells, dimensions == 3 ? Shape::hexahedron : Shape::quadrilateral, corners);
}

/// The unit square or cube, with the markers "x0", "x1", "y0" and so on for its sides. Points move
/// by up to `jitter` of a cell, but stay in their sides. In 2-D the last count is ignored.
inline io::CellMesh box(Shape shape, Counts cells, double jitter = 0, unsigned seed = 0) {
  const bool with_simplices = shape == Shape::triangle || shape == Shape::tetrahedron;
  io::CellMesh mesh;
  mesh.dimensions = shape == Shape::triangle || shape == Shape::quadrilateral ? 2 : 3;
  std::vector<int> strides;
  int points = 1;
  for (int d = 0; d < mesh.dimensions; ++d) {
    strides.push_back(points);
    points *= cells[d] + 1;
    for (const char end : {'0', '1'}) mesh.markers.push_back({{"xyz"[d], end}, {}});
  }
  std::mt19937 random(seed);
  std::uniform_real_distribution shift(-1.0, 1.0);
  for (int point = 0; point < points; ++point) {
    Counts at{};
    int far_sides = 0;
    for (int d = 0; d < mesh.dimensions; ++d) {
      at[d] = point / strides[d] % (cells[d] + 1);
      far_sides += at[d] == cells[d];
      mesh.points.push_back((at[d] + (at[d] % cells[d] ? jitter * shift(random) : 0)) / cells[d]);
    }
    if (far_sides == 0) fill(mesh.cells, with_simplices, point, strides);
    for (int d = 0; d < mesh.dimensions; ++d) {
      const int end = at[d] == cells[d];
      if (at[d] % cells[d] != 0 || far_sides != end) continue;
      std::vector<int> across = strides;
      across.erase(across.begin() + d);
      fill(mesh.markers[2 * d + end].faces, with_simplices, point, across);
    }
  }
  return mesh;
}

inline constexpr double ramp_start = 0.25;

/// A box whose floor ("y0" in 2-D, "z0" in 3-D) rises by `degrees` from x = `ramp_start`. The
/// first count is a multiple of 4.
inline io::CellMesh ramp(Shape shape, Counts cells, double degrees, double jitter = 0) {
  io::CellMesh mesh = box(shape, cells, jitter);
  const io::CellMesh even = box(shape, cells);
  for (std::size_t x = 0; x < mesh.points.size(); x += mesh.dimensions) {
    if (even.points[x] == ramp_start) mesh.points[x] = ramp_start;
    const double run = std::max(0.0, mesh.points[x] - ramp_start);
    double& height = mesh.points[x + mesh.dimensions - 1];
    height += (1 - height) * run * std::tan(degrees * std::numbers::pi / 180);
  }
  return mesh;
}

/// The same mesh with its points and cells in a random order, and half of its cells mirrored.
inline io::CellMesh scrambled(const io::CellMesh& mesh, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<int> renamed(mesh.point_count());
  std::iota(renamed.begin(), renamed.end(), 0);
  std::shuffle(renamed.begin(), renamed.end(), random);
  io::CellMesh result = mesh;
  for (std::size_t point = 0; point < renamed.size(); ++point) {
    std::copy_n(&mesh.points[point * mesh.dimensions], mesh.dimensions,
                &result.points[renamed[point] * mesh.dimensions]);
  }
  const auto scramble = [&](io::Cells& cells) {
    std::vector<std::pair<Shape, int>> starts;
    int start = 0;
    for (const Shape shape : cells.shapes) {
      starts.emplace_back(shape, start);
      start += corner_count(shape);
    }
    std::shuffle(starts.begin(), starts.end(), random);
    io::Cells mixed;
    for (const auto& [shape, first] : starts) {
      std::vector<int> corners(corner_count(shape));
      for (std::size_t i = 0; i < corners.size(); ++i)
        corners[i] = renamed[cells.corners[first + i]];
      if (random() % 2) {
        std::swap(corners[0], corners[corners.size() > 2 ? 2 : 1]);
        if (shape == Shape::hexahedron) std::swap(corners[4], corners[6]);
      }
      add(mixed, shape, corners);
    }
    cells = mixed;
  };
  scramble(result.cells);
  for (io::Marker& marker : result.markers) scramble(marker.faces);
  return result;
}

}  // namespace scfree::euler::test
