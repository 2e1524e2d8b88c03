// The parallel solver against the serial reference. The suite "quick" also runs on several ranks.
#include "io/mesh/mesh_reader.hpp"
#include "meshes.hpp"
#include "reference.hpp"
#include "scratch.hpp"
#include "setups.hpp"
#include "solvers/euler/euler.hpp"
#include "solvers/euler/example_mesh.hpp"

namespace scfree::euler::test {
namespace {

using namespace scfree::test;

doctest::Approx within(double share, double value) {
  return doctest::Approx(value).epsilon(share).scale(0);
}

/// Infinite if the lengths differ or a value is NaN.
double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() != b.size()) return INFINITY;
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    largest = std::max<double>(largest, std::isnan(a[i] - b[i]) ? INFINITY : std::abs(a[i] - b[i]));
  return largest;
}

void check_matches(Runtime& runtime, const Dual& dual, const Settings& settings) {
  INFO("Mach ", settings.mach, ", order ", settings.order, ", f32 ", settings.f32);
  const reference::Solution expected = reference::solve<double>(
      dual, {settings.mach, settings.degrees, settings.order, settings.max_iterations});
  Solver solver(runtime, dual, settings);
  const Solution solution = solver.solve();
  const Flow flow = solver.flow();
  const double rounding =
      (settings.f32 ? 2e-5 : 1e-12) * std::max(1.0, settings.mach * settings.mach);
  CHECK(std::ssize(solution.residuals) == settings.max_iterations);
  CHECK_FALSE(solution.converged);
  CHECK(largest_difference(solution.residuals, expected.residuals) < rounding);
  CHECK(largest_difference({solution.cl, solution.cd}, {expected.cl, expected.cd}) < rounding);
  CHECK(largest_difference(flow.density, expected.flow.density) < rounding);
  CHECK(largest_difference(flow.velocity, expected.flow.velocity) < rounding);
  CHECK(largest_difference(flow.pressure, expected.flow.pressure) < rounding);
}

/// Has blocks enough for several workers, and a point in no cell.
Dual untidy_ramp(Shape shape) {
  const bool is_flat = shape == Shape::triangle || shape == Shape::quadrilateral;
  io::CellMesh mesh = ramp(shape, is_flat ? Counts{56, 40, 1} : Counts{16, 10, 12}, 10, 0.15);
  mesh.points.resize(mesh.points.size() + mesh.dimensions);
  return median_dual(scrambled(mesh, 3), is_flat ? Names{"y0"} : Names{"z0", "y0"}, 1);
}

/// Subsonic flow has sound waves that enter, and a flow that leaves a wall fast needs limiting.
void check_both_orders(Runtime& runtime, const Dual& dual, bool f32) {
  check_matches(runtime, dual,
                {.mach = 0.7, .degrees = -5, .order = 1, .max_iterations = 3, .f32 = f32});
  check_matches(runtime, dual, {.mach = 0.7, .degrees = -5, .max_iterations = 4, .f32 = f32});
  check_matches(runtime, dual, {.mach = 3, .degrees = 60, .max_iterations = 3, .f32 = f32});
}

/// Half of the nodes stay with the CPU, however fast the device is.
void check_on(const std::vector<Setup>& setups, Shape shape, bool f32) {
  CAPTURE(shape);
  const Dual dual = untidy_ramp(shape);
  on_each(with(setups, &Options::scheduler, Scheduler::static_even), [&](Runtime& runtime) {
    check_both_orders(runtime, dual, f32);
    for (const WorkerReport& worker : runtime.report().workers)
      CHECK((worker.elements > 0) == (worker.slots > 0));
  });
}

void check_naca(Runtime& runtime) {
  const io::CellMesh mesh = io::read_mesh(public_data("mesh/mesh_NACA0012_inv.su2")).mesh;
  Solver solver(runtime, median_dual(mesh, Names{"airfoil"}, 1), {.mach = 0.8, .degrees = 1.25});
  const Solution solution = solver.solve();
  CHECK(solution.converged);
  // SU2's results with its JST scheme.
  CHECK(solution.cl == within(0.04, 0.3269));
  CHECK(solution.cd == within(0.1, 0.02135));
}

Dual small_airfoil() { return median_dual(airfoil_mesh(32), Names{"airfoil"}, 1); }

TEST_SUITE("quick") {
  TEST_CASE("the CPU matches the reference on every shape of cell, in either precision") {
    const std::vector<Setup> setups =
        Cluster::world().size() == 1 ? lane_setups() : std::vector{cpu_setups().front()};
    for (const Shape shape : cell_shapes) {
      for (const bool f32 : {false, true}) check_on(setups, shape, f32);
    }
  }

  TEST_CASE("uniform flow through a square of two triangles is steady at once") {
    Runtime runtime({.device = Path::cpu});
    const Dual dual = median_dual(square_of_two_triangles(), {}, 1);
    CHECK(dual.volume == 1);
    for (const bool f32 : {false, true}) {
      Solver solver(runtime, dual, {.mach = 0.5, .degrees = 30, .f32 = f32});
      const Solution solution = solver.solve();
      CHECK(solution.converged);
      CHECK(solution.residuals == std::vector{0.0});
      CHECK(solution.cl == 0);
      const Flow flow = solver.flow();
      CHECK(largest_difference(flow.density, {1, 1, 1, 1}) < 1e-6);
      CHECK(largest_difference(flow.pressure, std::vector(4, 1 / 1.4)) < 1e-6);
      CHECK(flow.velocity.back() == within(1e-5, 0.25));
    }
  }

  TEST_CASE("a flow that is not finite is refused by its iteration") {
    Runtime runtime({.device = Path::cpu});
    check_throws<InputError>([&] { Solver(runtime, small_airfoil(), {.mach = 1e200}).solve(); },
                             {"iteration 1:", "not finite", "lower `mach`", "`order=1`"});
    check_throws<InputError>(
        [&] { Solver(runtime, small_airfoil(), {.mach = 1e20, .f32 = true}).solve(); },
        {"iteration 1:", "`precision=f64`"});
  }
}

TEST_CASE("both paths match the reference, alone and beside the CPU") {
  check_on(device_setups("live", Transport::automatic), Shape::triangle, false);
}

TEST_CASE("iterating stops at the tolerance, and reports each iteration") {
  Runtime runtime({.device = Path::cpu});
  const Dual dual = small_airfoil();
  std::vector<double> seen;
  const Solution solution =
      Solver(runtime, dual, {.degrees = 2, .tolerance = 1e-3}).solve([&](const Solution& now) {
        seen.push_back(now.residuals.back());
      });
  CHECK(solution.converged);
  CHECK(seen == solution.residuals);
  const reference::Options options{.degrees = 2, .tolerance = 1e-3};
  CHECK(largest_difference(seen, reference::solve<double>(dual, options).residuals) < 1e-10);
}

TEST_CASE("floats serve a mesh in any unit of length") {
  Runtime runtime({.device = Path::cpu});
  const Settings settings{.degrees = 2, .max_iterations = 5, .f32 = true};
  const Solution expected = Solver(runtime, small_airfoil(), settings).solve();
  for (const double unit : {1e-30, 1e30}) {
    io::CellMesh mesh = airfoil_mesh(32);
    for (double& coordinate : mesh.points) coordinate *= unit;
    const Solution scaled =
        Solver(runtime, median_dual(mesh, Names{"airfoil"}, 1), settings).solve();
    CHECK(scaled.cl == within(1e-4, unit * expected.cl));
    CHECK(largest_difference(scaled.residuals, expected.residuals) < 1e-4);
  }
}

TEST_CASE("wrong settings are refused by name") {
  Runtime runtime({.device = Path::cpu});
  const auto check_refuses = [&](const Settings& settings, const std::string& part) {
    check_throws<InputError>([&] { const Solver solver(runtime, small_airfoil(), settings); },
                             {part});
  };
  for (const double mach : {0.0F, -1.0F, NAN, INFINITY})
    check_refuses({.mach = mach}, "Mach number must be positive");
  check_refuses({.mach = 1e-9}, "lost in rounding");
  check_refuses({.mach = 1e-3, .f32 = true}, "`precision=f64`");
  check_refuses({.degrees = NAN}, "angle of attack");
  check_refuses({.order = 3}, "order");
  check_refuses({.max_iterations = 0}, "1 iteration or more");
  check_refuses({.tolerance = NAN}, "tolerance");
}

TEST_CASE("the transonic NACA 0012 has the published lift and drag" *
          doctest::skip(lacks_public_data())) {
  Runtime runtime({.device = Path::cpu});
  check_naca(runtime);
}

TEST_SUITE("gpu" * doctest::skip()) {
  TEST_CASE("a GPU matches the reference on every shape of cell, in either precision") {
    require_gpu();
    for (const Shape shape : cell_shapes) {
      for (const bool f32 : {false, true})
        check_on(device_setups("live", Transport::automatic), shape, f32);
      check_on(device_alone(modest_gpu), shape, true);
    }
  }

  TEST_CASE("the transonic NACA 0012 has the published lift and drag on every path") {
    require_gpu();
    if (lacks_public_data()) {
      MESSAGE("skipped: SCFREE_TEST_DATA is not set");
      return;
    }
    on_each(with(path_setups(), &Options::scheduler, Scheduler::static_even), check_naca);
  }
}

}  // namespace
}  // namespace scfree::euler::test
