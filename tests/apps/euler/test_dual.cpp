#include <doctest/doctest.h>

#include <limits>

#include <scfree/error.hpp>

#include "meshes.hpp"
#include "solvers/euler/dual.hpp"
#include "solvers/euler/example_mesh.hpp"
#include "solvers/euler/scheme.hpp"

namespace scfree::euler::test {
namespace {

using doctest::Contains;
using Values = std::vector<double>;

doctest::Approx exactly(double value) { return doctest::Approx(value).epsilon(1e-12); }

/// The largest component of any node's summed area vectors.
double leak(const Dual& dual) {
  Values sums = dual.wall_areas;
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += dual.far_field_areas[i];
  for (Index edge = 0; edge < dual.edge_count(); ++edge) {
    for (int d = 0; d < dual.dimensions; ++d) {
      const double area = dual.normals[edge * dual.dimensions + d];
      sums[dual.ends[2 * edge] * dual.dimensions + d] += area;
      sums[dual.ends[2 * edge + 1] * dual.dimensions + d] -= area;
    }
  }
  return std::max(std::ranges::max(sums), -std::ranges::min(sums));
}

double total(const Dual& dual, const Values& areas, int d) {
  double sum = 0;
  for (Index node = 0; node < dual.node_count(); ++node) sum += areas[node * dual.dimensions + d];
  return sum;
}

void check_refused(const io::CellMesh& mesh, const char* cause, const Names& walls = {}) {
  CHECK_THROWS_WITH_AS(median_dual(mesh, walls, 2), Contains(cause), InputError);
}

TEST_CASE("the dual of a square of two opposed triangles is the one worked by hand") {
  io::CellMesh mesh = square_of_two_triangles();
  mesh.points.insert(mesh.points.end(), {7, 7});  // In no cell.
  mesh.markers = {{"floor", {{Shape::line}, {1, 0}}}};
  const Dual dual = median_dual(mesh, Names{"floor", "floor"}, 1);
  CHECK(dual.volume == exactly(1));
  CHECK(dual.ends == std::vector{0, 1, 0, 2, 0, 3, 1, 2, 2, 3});
  const Values normals_in_sixths{2, -1, 2, 2, -1, 2, -1, 2, -2, 1};
  for (int i = 0; i < 10; ++i) CHECK(6 * dual.normals[i] == exactly(normals_in_sixths[i]));
  for (int i = 0; i < 4; ++i) CHECK(6 * dual.volumes[i] == exactly(2 - i % 2));
  CHECK(dual.volumes[4] == 0);
  CHECK(dual.wall_areas == Values{0, -0.5, 0, -0.5, 0, 0, 0, 0, 0, 0});
  CHECK(dual.far_field_areas == Values{-0.5, 0, 0.5, 0, 0.5, 0.5, -0.5, 0.5, 0, 0});
}

TEST_CASE("control volumes are closed and fill an untidy box") {
  const std::array edges{4 * 4 + 5 * 3 + 12, 4 * 4 + 5 * 3, 133 + 98 + 24, 133};
  for (unsigned seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    const io::CellMesh mesh = scrambled(box(cell_shapes[seed % 4], {4, 3, 2}, 0.15, seed), seed);
    const Dual dual = median_dual(mesh, Names{"x1", "y0"}, 1);
    CHECK(dual.edge_count() == edges[seed % 4]);
    CHECK(dual.volume == exactly(1));
    CHECK(leak(dual) < 1e-15);
    CHECK(total(dual, dual.wall_areas, 0) == exactly(1));
    CHECK(total(dual, dual.wall_areas, 1) == exactly(-1));
  }
}

TEST_CASE("a simplex gives each corner an equal share") {
  const io::CellMesh mesh{
      3, {0, 0, 0, 2, 0, 0, 1, 3, 0, 5, 1, 4}, {{Shape::tetrahedron}, {1, 0, 2, 3}}, {}};
  for (const double volume : median_dual(mesh, {}, 1).volumes) CHECK(volume == exactly(1));
}

TEST_CASE("a warped hexahedron has the volume under its bilinear roof, however far away") {
  io::CellMesh mesh = box(Shape::hexahedron, {1, 1, 1});
  mesh.points.back() = 2;  // The roof is z = 1 + xy.
  for (double& coordinate : mesh.points) coordinate += 1e9;
  const Dual dual = median_dual(mesh, Names{"z1"}, 1);
  CHECK(dual.volume == exactly(1.25));
  CHECK(total(dual, dual.wall_areas, 0) == exactly(-0.5));
  CHECK(leak(dual) < 1e-15);
}

TEST_CASE("shapes may be mixed, and cells thin") {
  io::CellMesh mesh = box(Shape::quadrilateral, {2, 1, 1});
  mesh.cells = {{Shape::triangle, Shape::quadrilateral, Shape::triangle},
                {1, 2, 5, 0, 3, 4, 1, 1, 4, 5}};
  for (std::size_t y = 1; y < mesh.points.size(); y += 2) mesh.points[y] *= 1e-9;
  const Dual flat = median_dual(mesh, {}, 1);
  CHECK(1e9 * flat.volume == exactly(1));
  CHECK(flat.edge_count() == 8);
  CHECK(leak(flat) < 1e-15);

  mesh = box(Shape::hexahedron, {1, 1, 1});
  mesh.points.insert(mesh.points.end(), {0, 0, 2, 1, 0, 2, 0, 1, 2});
  add(mesh.cells, Shape::tetrahedron, {4, 8, 9, 10});
  const Dual solid = median_dual(mesh, {}, 1);
  CHECK(solid.volume == exactly(7.0 / 6));
  CHECK(leak(solid) < 1e-15);
}

TEST_CASE("the dual has the same bits on any number of threads") {
  const io::CellMesh mesh = scrambled(box(Shape::triangle, {60, 60, 1}, 0.2), 1);
  const Dual one = median_dual(mesh, Names{"y0"}, 1);
  const Dual three = median_dual(mesh, Names{"y0"}, 3);
  CHECK(leak(three) < 1e-15);
  CHECK(one.ends == three.ends);
  CHECK(one.normals == three.normals);
  CHECK(one.volumes == three.volumes);
  CHECK(one.wall_areas == three.wall_areas);
}

TEST_CASE("a wall must be a marker on the boundary") {
  io::CellMesh mesh = square_of_two_triangles();
  check_refused(mesh, R"(no marker "wing"; it has no markers)", {"wing"});
  mesh.markers = {{"cut", {{Shape::line}, {0, 2}}}, {"stray", {{Shape::line}, {3, 9}}}};
  check_refused(mesh, R"(no marker "wing"; choose from "cut", "stray")", {"wing"});
  check_refused(mesh, R"("cut" cannot be a wall: the face between (0, 0) (1, 1) is not)", {"cut"});
  check_refused(mesh, R"("stray" has the face between (0, 1), which no cell has)");
  CHECK(median_dual(mesh, Names{"cut", "stray"}, 1, true).wall_areas == Values(8));
  mesh.markers.pop_back();
  CHECK(median_dual(mesh, {}, 1).volume == exactly(1));
}

TEST_CASE("broken cells are refused by name") {
  const auto with = [](Shape shape, const std::vector<int>& corners) {
    io::CellMesh mesh = square_of_two_triangles();
    mesh.points.insert(mesh.points.end(), {0.1, 0.1, 2, 0, std::nan(""), 0});
    add(mesh.cells, shape, corners);
    return mesh;
  };
  check_refused(with(Shape::triangle, {4, 0, 2}), "cell 2 (counted from 0) at (0.1, 0.1) has no");
  check_refused(with(Shape::triangle, {1, 2, 6}), "cell 2 (counted from 0) at (1, 0) has no area");
  check_refused(with(Shape::triangle, {1, 2, 7}), "has point 7, in a mesh of 7 points");
  check_refused(with(Shape::quadrilateral, {1, 5, 2, 2}), "has the point at (1, 1) twice");
  check_refused(with(Shape::tetrahedron, {0, 1, 2, 3}), "is 3-D, in a 2-D mesh");
  check_refused(with(Shape::triangle, {0, 2, 5}), "cells 0, 1 and 2 (counted from 0) share");
  check_refused(with(Shape::triangle, {0, 1, 4}), "cells 0 and 2 (counted from 0) overlap");
  check_refused(with(Shape::triangle, {0, 1}), "need 9 corners, but it lists 8");
  check_refused({}, "has no cells");
  check_refused({2, {0, 0, 4, 1, -1, 0, 4, -1}, {{Shape::quadrilateral}, {0, 1, 2, 3}}, {}},
                "has no control volume");

  io::CellMesh solid = box(Shape::tetrahedron, {1, 1, 1});
  add(solid.cells, Shape::tetrahedron, {0, 1, 2, 3});
  check_refused(solid, "cell 6 (counted from 0) at (0, 0, 0) has no volume");
}

TEST_CASE("a sound wave misses part of a round cell's area, and none of a thin one's") {
  // Along a diagonal it meets 1/√2 of a square's sides, and 1/√3 of a cube's.
  io::CellMesh square = box(Shape::quadrilateral, {2, 2, 1});
  const double flat = sheltered_areas(median_dual(square, {}, 1))[4] / 2;
  const double solid = sheltered_areas(median_dual(box(Shape::hexahedron, {2, 2, 2}), {}, 1))[13];
  for (const double spare : {1 - std::sqrt(0.5) - flat, 1 - std::sqrt(1.0 / 3) - solid / 1.5}) {
    CHECK(spare >= 0);
    CHECK(spare < 0.03);
  }
  for (std::size_t y = 1; y < square.points.size(); y += 2) square.points[y] *= 1e-3;
  CHECK(sheltered_areas(median_dual(square, {}, 1))[4] < 1e-3);
}

TEST_CASE("the example's wall encloses a NACA 0012, at any size") {
  for (const int size : {16, 17, 63, default_airfoil_size}) {
    CAPTURE(size);
    const Dual dual = median_dual(airfoil_mesh(size), Names{"airfoil"}, 1);
    double area = 0;
    double nearest_far_field = std::numeric_limits<double>::infinity();
    for (std::size_t x = 0; x < dual.points.size(); x += 2) {
      area -= dual.points[x] * dual.wall_areas[x];
      if (dual.far_field_areas[x] == 0) continue;
      nearest_far_field =
          std::min(nearest_far_field, std::hypot(dual.points[x], dual.points[x + 1]));
    }
    // The integral of the thickness polynomial, which an inscribed polygon approaches.
    CHECK(std::abs(area / 0.081706 - 1) < 10.0 / (size * size));
    CHECK(nearest_far_field > 15);
    CHECK(leak(median_dual(airfoil_mesh(size), Names{"farfield"}, 1)) < 1e-13);
  }
  CHECK_THROWS_WITH_AS(airfoil_mesh(15), Contains("16 to 65536 points"), InputError);
  CHECK_THROWS_AS(airfoil_mesh(65537), InputError);
}

}  // namespace
}  // namespace scfree::euler::test
