// scfree euler
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <utility>

#include <scfree/error.hpp>

#include "cli/ignore_flag.hpp"
#include "cli/layout.hpp"
#include "cli/whole_input.hpp"
#include "io/mesh/mesh_reader.hpp"
#include "solvers/euler/euler.hpp"
#include "solvers/euler/example_mesh.hpp"
#include "solvers/euler/flow_plot.hpp"

namespace scfree::cli {
namespace {

using euler::Settings;
using euler::Solution;

/// In floats the residual stalls near 2e-6.
constexpr double f32_tolerance = 1e-5;

std::vector<std::string> split_names(const std::string& list) {
  std::vector<std::string> names = split_at_commas(list);
  if (std::ranges::count(names, "") > 0)
    throw InputError(fmt::format("--wall must be names between commas, not \"{}\"", list));
  return names;
}

struct EulerFlags {
  Settings given;
  std::string order = "2";
  double tolerance = -1;  ///< Negative unless it is given.
  std::vector<std::string> walls;
  WholeInputFlags input;
  bool merges_nodes = false;
  IgnoreFlag ignored;
  std::string output;
  SolverFlags driver;

  void declare(Flags& flags) {
    flags.number("--mach", 0.0, "The free stream's Mach number", given.mach);
    flags.number("--aoa", -360.0, "The angle of attack, in degrees", given.degrees);
    flags.option("--wall", "NAME[,...]", "The markers that are walls; the rest is far field",
                 [this](const std::string& list) { walls = split_names(list); });
    flags.choice("--order", {"1", "2"}, "Of accuracy in space (default: 2)", order);
    flags.number("--max-iterations", 1, "The most iterations", given.max_iterations);
    flags.number(
        "--tolerance", 0.0,
        fmt::format("Stop at this density residual over the first (default: {}; {} in f32)",
                    given.tolerance, f32_tolerance),
        tolerance);
    input.declare(flags, "An SU2 mesh, or Gmsh 2.2 or 4.1",
                  fmt::format("The points round the example's airfoil (default: {})",
                              euler::default_airfoil_size));
    flags.toggle("--merge-nodes", "Join the coincident nodes of seams that are not walls",
                 merges_nodes);
    ignored.declare(flags, {"aoa-offset", "sideslip", "periodic", "stray-faces"});
    flags.section("Output");
    flags.text("-o,--output", "OUT", "Write the flow at each node as .vtu or .csv", output);
    driver.declare(flags, "Draw the pressure and the residual's history");
  }

  Settings settings() const {
    Settings settings = given;
    settings.order = order == "1" ? 1 : 2;
    settings.f32 = input.wants_f32(false);
    if (settings.f32) settings.tolerance = f32_tolerance;
    if (tolerance >= 0) settings.tolerance = tolerance;
    return settings;
  }

  std::vector<std::string> wall_names() const {
    return walls.empty() && input.file.empty() ? std::vector<std::string>{"airfoil"} : walls;
  }

  bool needs_flow() const { return !output.empty() || !driver.plot.empty(); }

  void check() const {
    input.check();
    settings().check();
    driver.check_outputs(std::array{input.file}, std::array{output}, euler::check_flow_output);
  }
};

/// What is reported of the mesh, which itself is gone by then.
struct Plan {
  int dimensions = 0;
  Index nodes = 0;
  Index edges = 0;
  double volume = 0;
  double seconds = 0;
};

void note_no_wall(Console& console, const io::CellMesh& mesh) {
  std::vector<std::string> names(mesh.markers.size());
  std::ranges::transform(mesh.markers, names.begin(), &io::Marker::name);
  console.note(fmt::format(
      "there is no --wall, so the whole boundary is far field and the flow is uniform; {}",
      names.empty() ? "the mesh has no markers"
                    : fmt::format("the mesh's markers are \"{}\"", fmt::join(names, "\", \""))));
}

/// Its coordinates are the first rank's, since C libraries round sines differently.
io::CellMesh example_mesh(const Cluster& cluster, int size) {
  io::CellMesh mesh = euler::airfoil_mesh(size);
  mesh.points = cluster
                    .trade(std::vector(cluster.size(),
                                       cluster.rank() == 0 ? mesh.points : std::vector<double>()))
                    .front();
  return mesh;
}

io::MeshFile read_input(Driver& driver, const EulerFlags& flags) {
  const std::string path = input_path(driver, flags.input.file);
  const int size =
      flags.input.example_size > 0 ? flags.input.example_size : euler::default_airfoil_size;
  io::MeshFile file = driver.reading([&] {
    return path.empty() ? io::MeshFile{example_mesh(driver.runtime().cluster(), size)}
                        : io::read_mesh(path, flags.input.text.encoding);
  });
  flags.ignored.check(path, file.omissions,
                      "the flow has no sideslip, and its boundaries are walls or far field");
  if (path.empty()) {
    driver.console().note(fmt::format(
        "no file was given, so this is a generated NACA 0012 airfoil of {} points", size));
  } else if (flags.walls.empty()) {
    note_no_wall(driver.console(), file.mesh);
  }
  return file;
}

Settings settings_for(Console& console, const EulerFlags& flags, const io::MeshFile& file) {
  Settings settings = flags.settings();
  if (file.attack_offset == 0 || flags.ignored.has("aoa-offset")) return settings;
  settings.degrees = std::fmod(settings.degrees + file.attack_offset, 360);
  console.note(fmt::format("the mesh's AOA_OFFSET of {:g}° makes the angle of attack {:g}°",
                           file.attack_offset, settings.degrees));
  return settings;
}

euler::Dual dual_of(Driver& driver, const EulerFlags& flags, io::CellMesh& mesh) {
  try {
    if (flags.merges_nodes) {
      const Index before = mesh.point_count();
      euler::close_seams(mesh, flags.wall_names(), driver.threads());
      driver.console().note(fmt::format("--merge-nodes leaves {} of {}",
                                        grouped(mesh.point_count()), counted(before, "node")));
    }
    return euler::median_dual(mesh, flags.wall_names(), driver.threads(),
                              flags.ignored.has("stray-faces"));
  } catch (const InputError& error) {
    if (flags.input.file.empty()) throw;
    throw InputError(fmt::format("{}: {}", flags.input.file, error.what()));
  }
}

/// Empties `mesh`, unless this rank is to write or draw it.
euler::Solver plan_solver(Driver& driver, const EulerFlags& flags, const Settings& settings,
                          io::CellMesh& mesh, Plan& plan) {
  driver.console().status("planning");
  const Stopwatch stopwatch(plan.seconds);
  euler::Dual dual = dual_of(driver, flags, mesh);
  if (!driver.leads() || !flags.needs_flow()) mesh = {};
  plan = {dual.dimensions, dual.node_count(), dual.edge_count(), dual.volume};
  return {driver.runtime(), std::move(dual), settings};
}

void write_outputs(Driver& driver, const EulerFlags& flags, const Settings& settings,
                   const io::CellMesh& mesh, const euler::Flow& flow, const Solution& solution) {
  if (!flags.output.empty() && driver.leads()) {
    driver.console().status("writing");
    euler::write_flow(flags.output, mesh, flow);
  }
  if (flags.driver.plot.empty()) return;
  const std::string title = fmt::format("{} at Mach {:g} and {:g}°", title_of(flags.input),
                                        settings.mach, settings.degrees);
  driver.write_plot(
      [&] { return euler::flow_svg(mesh, flow, flags.wall_names(), solution.residuals, title); });
}

std::string summary_of(const Settings& settings, const Plan& plan, const Solution& solution) {
  return fmt::format(
      "{}-D mesh of {} and {}, {} {:.9g}, planned in {}\n"
      "Mach {:g} at {:g}°, {} order in {}\n"
      "{} after {}, residual {:.3g}\n\nCL {:.6g}\nCD {:.6g}\n",
      plan.dimensions, counted(plan.nodes, "node"), counted(plan.edges, "edge"),
      plan.dimensions == 2 ? "area" : "volume", plan.volume, duration(plan.seconds), settings.mach,
      settings.degrees, settings.order == 1 ? "first" : "second", settings.f32 ? "f32" : "f64",
      solution.converged ? "converged" : "stopped",
      counted(std::ssize(solution.residuals), "iteration"), solution.residuals.back(), solution.cl,
      solution.cd);
}

Json json_of(const Settings& settings, const Plan& plan, const Solution& solution) {
  return {{"dimensions", plan.dimensions},
          {"nodes", plan.nodes},
          {"edges", plan.edges},
          {"volume", plan.volume},
          {"precision", settings.f32 ? "f32" : "f64"},
          {"aoa", settings.degrees},
          {"cl", solution.cl},
          {"cd", solution.cd},
          {"residual", solution.residuals.back()},
          {"iterations", solution.residuals.size()},
          {"converged", solution.converged},
          {"phase_seconds", {{"setup", plan.seconds}}}};
}

void run(const EulerFlags& flags) {
  flags.check();
  Driver driver(flags.driver);
  io::MeshFile file = read_input(driver, flags);
  const Settings settings = settings_for(driver.console(), flags, file);
  Plan plan;
  euler::Solver solver = plan_solver(driver, flags, settings, file.mesh, plan);

  driver.console().status("starting");
  const Solution solution = driver.solving([&] {
    return solver.solve([&](const Solution& now) {
      driver.console().progress("iterating", std::ssize(now.residuals), settings.max_iterations,
                                fmt::format("residual {:.3g}", now.residuals.back()));
    });
  });

  if (flags.needs_flow())
    write_outputs(driver, flags, settings, file.mesh, solver.flow(), solution);
  if (!solution.converged) {
    driver.console().note(
        fmt::format("the flow did not converge in {}; raise --max-iterations or --tolerance{}",
                    counted(settings.max_iterations, "iteration"),
                    settings.f32 ? ", or pass --precision f64" : ""));
  }
  driver.report(json_of(settings, plan, solution), summary_of(settings, plan, solution));
}

}  // namespace

Command euler_command() {
  const auto values = std::make_shared<EulerFlags>();
  return {"euler", "Find the steady inviscid flow on a mesh, with its lift and drag",
          "airfoil.su2 --mach 0.8 --aoa 1.25 --wall airfoil -o flow.vtu",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
