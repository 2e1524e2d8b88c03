#include <doctest/doctest.h>

#include "meshes.hpp"
#include "reference.hpp"
#include "solvers/euler/example_mesh.hpp"

namespace scfree::euler::test {
namespace {

using reference::Solution;
using reference::solve;

doctest::Approx within(double share, double value) {
  return doctest::Approx(value).epsilon(share).scale(0);
}

Dual airfoil(int size) { return median_dual(airfoil_mesh(size), Names{"airfoil"}, 1); }

TEST_CASE("uniform flow is steady at once, and stays uniform") {
  std::vector meshes{square_of_two_triangles()};
  for (const Shape shape : cell_shapes) meshes.push_back(scrambled(box(shape, {4, 3, 3}, 0.2), 2));
  for (io::CellMesh& mesh : meshes) {
    mesh.points.resize(mesh.points.size() + mesh.dimensions);  // A point in no cell.
    const Dual dual = median_dual(mesh, {}, 1);
    for (const double mach : {0.01, 0.8, 3.0}) {
      CAPTURE(mach);
      for (const Solution& solution :
           {solve<double>(dual, {mach, 30}), solve<float>(dual, {mach, 30})}) {
        CHECK(solution.converged);
        CHECK(solution.residuals == std::vector{0.0});
        CHECK(std::ranges::min(solution.flow.pressure) == within(1e-5, 1 / 1.4));
        CHECK(std::ranges::max(solution.flow.pressure) == within(1e-5, 1 / 1.4));
        CHECK(solution.flow.velocity[mesh.dimensions - 1] == within(1e-4, mach / 2));
      }
    }
  }
}

TEST_CASE("a wall along the flow disturbs nothing, and one slightly across it does") {
  const Dual dual = median_dual(box(Shape::triangle, {4, 4, 1}, 0.2), Names{"y0"}, 1);
  CHECK(solve<double>(dual, {.degrees = 0}).residuals.size() == 1);
  const Solution cut_short = solve<double>(dual, {.degrees = 1e-6, .max_iterations = 3});
  CHECK(cut_short.residuals.size() == 3);
  CHECK(cut_short.residuals[0] == 1);
  CHECK_FALSE(cut_short.converged);
}

TEST_CASE("a ramp at Mach 2 makes the oblique shock of the tables, on every shape of cell") {
  // Behind a turn of 10 degrees, over the free stream's values; the shock stands at 39.3 degrees.
  constexpr double pressure_ratio = 1.7066;
  constexpr double density_ratio = 1.4584;
  constexpr double slope = 0.17633;
  for (const Shape shape : cell_shapes) {
    CAPTURE(shape);
    const bool is_flat = shape == Shape::triangle || shape == Shape::quadrilateral;
    const io::CellMesh mesh = scrambled(ramp(shape, {20, is_flat ? 20 : 2, 20}, 10, 0.15), 3);
    const Dual dual = median_dual(mesh, is_flat ? Names{"y0"} : Names{"z0", "y0", "y1"}, 1);
    const Solution solution = solve<double>(dual, {.mach = 2, .max_iterations = 200});
    CHECK(solution.converged);

    double pressure = 0;
    double density = 0;
    int behind = 0;
    double disturbance_ahead = 0;
    for (Index node = 0; node < dual.node_count(); ++node) {
      const double run = dual.points[node * dual.dimensions] - ramp_start;
      const double height = dual.points[(node + 1) * dual.dimensions - 1];
      const double ratio = 1.4 * solution.flow.pressure[node];
      if (height > 0.819 * run + 0.3) {
        disturbance_ahead = std::max(disturbance_ahead, std::abs(ratio - 1));
      } else if (height < 0.819 * run - 0.2) {
        pressure += ratio;
        density += solution.flow.density[node];
        ++behind;
      }
    }
    CHECK(disturbance_ahead < 0.02);
    CHECK(pressure / behind == within(0.01, pressure_ratio));
    CHECK(density / behind == within(0.01, density_ratio));
    const double push = (pressure_ratio - 1) / 1.4 / 2 * (1 - ramp_start);
    CHECK(solution.cl == within(0.02, -push));
    CHECK(solution.cd == within(0.03, push * slope));
  }
}

TEST_CASE("subsonic flow has the lift of theory, and little drag at second order") {
  const Dual dual = airfoil(64);
  const Solution second = solve<double>(dual, {.mach = 0.5, .degrees = 2, .tolerance = 1e-4});
  const Solution first =
      solve<double>(dual, {.mach = 0.5, .degrees = 2, .order = 1, .tolerance = 1e-4});
  CHECK(second.converged);
  CHECK(first.converged);
  // Potential flow gives 0.1206 a degree, and Prandtl and Glauert's rule the rest.
  CHECK(second.cl == within(0.05, 2 * 0.1206 / std::sqrt(0.75)));
  CHECK(std::abs(second.cd) < first.cd / 3);
}

TEST_CASE("a bow shock settles from the free stream, in either precision") {
  const Dual dual = airfoil(64);
  const reference::Options options{.mach = 3, .max_iterations = 300, .tolerance = 1e-4};
  const Solution wide = solve<double>(dual, options);
  const Solution narrow = solve<float>(dual, options);
  CHECK(wide.converged);
  CHECK(narrow.converged);
  CHECK(std::abs(wide.cl) < 1e-10);
  CHECK(narrow.cd == within(1e-4, wide.cd));
  // Rayleigh's pitot formula.
  CHECK(1.4 * std::ranges::max(wide.flow.pressure) == within(0.15, 12.06));
}

}  // namespace
}  // namespace scfree::euler::test
