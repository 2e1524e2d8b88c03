#include <doctest/doctest.h>

#include <scfree/error.hpp>

#include "meshes.hpp"
#include "solvers/euler/dual.hpp"

namespace scfree::euler::test {
namespace {

/// Two meshes that share no point, of which `second` is moved by `shift` along x, and has a prime
/// after each marker's name.
io::CellMesh side_by_side(io::CellMesh first, io::CellMesh second, double shift = 1) {
  const int offset = static_cast<int>(first.point_count());
  for (std::size_t x = 0; x < second.points.size(); x += second.dimensions)
    second.points[x] += shift;
  first.points.insert(first.points.end(), second.points.begin(), second.points.end());
  for (int& corner : second.cells.corners) corner += offset;
  for_each_cell(second.cells, [&](Shape shape, std::span<const int> corners) {
    first.cells.add(shape, corners);
  });
  for (io::Marker& marker : second.markers) {
    for (int& corner : marker.faces.corners) corner += offset;
    first.markers.push_back({marker.name + "'", marker.faces});
  }
  return first;
}

void check_seam(const io::CellMesh& mesh, const char* cause, const Names& walls = {}) {
  CHECK_THROWS_WITH_AS(median_dual(mesh, walls, 2), doctest::Contains(cause), InputError);
}

TEST_CASE("a seam of coincident points is refused, and once closed gives the whole mesh") {
  for (const Shape shape : cell_shapes) {
    for (const double shift : {1.0, 1 + 1e-7}) {
      const io::CellMesh half = box(shape, {3, 12, 5});
      io::CellMesh mesh = scrambled(side_by_side(half, half, shift), 1);
      check_seam(mesh, "`merge_nodes`");
      close_seams(mesh, {}, 2);
      const Dual closed = median_dual(mesh, {}, 2);
      const Dual whole = median_dual(box(shape, {6, 12, 5}), {}, 2);
      CHECK(closed.node_count() == whole.node_count());
      CHECK(closed.edge_count() == whole.edge_count());
      CHECK(closed.volume == doctest::Approx(2));
    }
  }
}

TEST_CASE("a seam whose faces do not match is refused, even after merging") {
  for (const Shape shape : cell_shapes) {
    io::CellMesh mesh = side_by_side(box(shape, {2, 4, 4}), box(shape, {2, 7, 3}, 0.1));
    check_seam(mesh, "faces that do not match");
    close_seams(mesh, {}, 1);
    check_seam(mesh, "faces that do not match");
  }
  check_seam(side_by_side(box(Shape::hexahedron, {1, 1, 1}), box(Shape::tetrahedron, {1, 1, 1})),
             "faces that do not match");
  check_seam(side_by_side(square_of_two_triangles(), square_of_two_triangles(), 0), "seam");
}

TEST_CASE("a thin wall is no seam, if both of its sides are walls") {
  for (const Shape shape : cell_shapes) {
    io::CellMesh mesh = side_by_side(box(shape, {2, 3, 2}), box(shape, {2, 3, 2}));
    const Index points = mesh.point_count();
    close_seams(mesh, Names{"x1", "x0'"}, 1);
    CHECK(median_dual(mesh, Names{"x1", "x0'"}, 1).node_count() == points);
    close_seams(mesh, Names{"x1"}, 1);
    check_seam(mesh, R"(marked "x1", but far field on the side that is marked "x0'")", {"x1"});
  }
}

TEST_CASE("merging closes the cut behind a plate, and leaves the plate open") {
  const io::CellMesh half = box(Shape::quadrilateral, {1, 4, 0});
  io::CellMesh mesh = side_by_side(half, half);
  // The lower two of the four faces on each side.
  mesh.markers = {{"plate", {std::vector(4, Shape::line), {1, 3, 3, 5, 10, 12, 12, 14}}}};
  close_seams(mesh, Names{"plate"}, 1);
  const Dual dual = median_dual(mesh, Names{"plate"}, 1);
  CHECK(dual.node_count() == 20 - 3);
  CHECK(dual.wall_areas[2 * 3] == doctest::Approx(0.25));
}

TEST_CASE("thin cells that lie aslant make no seam, and hide none") {
  for (unsigned seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    const auto squeezed = [&](io::CellMesh mesh) {
      for (std::size_t x = 0; x < mesh.points.size(); x += mesh.dimensions) {
        const double along = mesh.points[x];
        const double across = std::pow(1e4, mesh.points[x + 1] - 1);
        mesh.points[x] = along * std::cos(seed) - across * std::sin(seed);
        mesh.points[x + 1] = along * std::sin(seed) + across * std::cos(seed);
      }
      return mesh;
    };
    const Shape shape = cell_shapes[seed % 4];
    CHECK_NOTHROW(median_dual(squeezed(box(shape, {11, 14, 9}, 0.1, seed)), {}, 1));
    check_seam(squeezed(side_by_side(box(shape, {3, 14, 4}), box(shape, {3, 14, 4}))),
               "`merge_nodes`");
  }
}

TEST_CASE("a gap as narrow as the cells beside it is no seam") {
  io::CellMesh mesh =
      side_by_side(box(Shape::triangle, {2, 2, 0}), box(Shape::triangle, {2, 2, 0}), 1.2);
  for (std::size_t x = 0; x < mesh.points.size(); x += 2) mesh.points[x] *= 1e-6;
  CHECK(median_dual(mesh, {}, 1).node_count() == 18);
}

}  // namespace
}  // namespace scfree::euler::test
