// scfree jacobi
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/example_grids.hpp"
#include "cli/grid_input.hpp"
#include "cli/grid_output.hpp"
#include "cli/layout.hpp"
#include "cli/stepping.hpp"
#include "solvers/stencils/stencils.hpp"

namespace scfree::cli {
namespace {

using stencils::Relaxation;

constexpr int usual_steps = 1000;
constexpr int usual_limit = 1'000'000;

struct JacobiFlags {
  int steps = -1;         ///< Negative unless it is given.
  double tolerance = -1;  ///< The same.
  BoundaryFlag boundary;
  GridFlags grid{2, "512x512"};
  GridSolverFlags driver;

  void declare(Flags& flags) {
    flags.number("--steps", 0,
                 fmt::format("How many to take (default: {}, or with --tolerance at most {})",
                             usual_steps, usual_limit),
                 steps);
    flags.number("--tolerance", 0.0, "Stop once no cell changes by more in a step", tolerance);
    boundary.declare(flags);
    grid.declare(flags);
    driver.declare(flags, grid.dimensions);
  }

  bool has_tolerance() const { return tolerance >= 0; }
  Index max_steps() const {
    if (steps >= 0) return steps;
    return has_tolerance() ? usual_limit : usual_steps;
  }
};

template <class T>
Relaxation relax(Driver& driver, const JacobiFlags& flags, Grid<T>& grid) {
  stencils::JacobiSettings settings{.steps = flags.max_steps(), .boundary = flags.boundary.value()};
  if (flags.has_tolerance()) {
    settings.tolerance = flags.tolerance;
    settings.on_progress = [&](const Relaxation& now) {
      driver.console().progress("stepping", now.steps, settings.steps,
                                fmt::format("residual {:.3g}", now.residual));
    };
    driver.console().status("starting");
    return driver.solving([&] { return stencils::jacobi(driver.runtime(), grid, settings); });
  }
  Relaxation relaxed{.steps = flags.max_steps()};
  take_steps(driver, relaxed.steps, [&](Index count) {
    settings.steps = count;
    relaxed.residual = stencils::jacobi(driver.runtime(), grid, settings).residual;
  });
  return relaxed;
}

std::string summary_of(const JacobiFlags& flags, const Relaxation& relaxed,
                       const GridSurvey& survey) {
  std::string summary =
      fmt::format("{} on {}, boundary {}\n", counted(relaxed.steps, "Jacobi step"),
                  survey.describe(), flags.boundary.name);
  if (relaxed.steps > 0) {
    if (flags.has_tolerance()) summary += relaxed.converged ? "converged: " : "not converged: ";
    summary +=
        fmt::format("residual {:.6g}, the largest change in the last step\n", relaxed.residual);
  }
  return fmt::format("{}values {}\n", summary, survey.describe_range());
}

Json json_of(const Relaxation& relaxed, const GridSurvey& survey) {
  Json json = survey.json();
  json["steps"] = relaxed.steps;
  json["residual"] = relaxed.residual;
  json["converged"] = relaxed.converged;
  return json;
}

template <class T>
void solve(Driver& driver, const JacobiFlags& flags, Grid<T>& grid) {
  flags.boundary.note_if_all_fixed(driver.console(), grid.extents());
  const Relaxation relaxed = relax(driver, flags, grid);
  const GridSurvey survey = survey_result(driver, grid);
  if (!std::isfinite(relaxed.residual)) refuse_overflow(survey.f32);

  const std::string title =
      fmt::format("{} after {}", title_of(flags.grid), counted(relaxed.steps, "Jacobi step"));
  write_outputs(driver, flags.driver, grid, {title, "value", survey.least, survey.greatest});
  if (flags.has_tolerance() && !relaxed.converged) {
    driver.console().note(
        fmt::format("the grid did not converge in {}; raise --steps or --tolerance{}",
                    counted(relaxed.steps, "step"), survey.f32 ? ", or pass --precision f64" : ""));
  }
  driver.report(json_of(relaxed, survey), summary_of(flags, relaxed, survey));
}

void run(const JacobiFlags& flags) {
  flags.grid.check();
  flags.driver.check(std::array{flags.grid.file}, flags.grid.dimensions);
  Driver driver(flags.driver);
  with_grid(driver, flags.grid, example_plate, [&](auto& grid) { solve(driver, flags, grid); });
}

}  // namespace

Command jacobi_command() {
  const auto values = std::make_shared<JacobiFlags>();
  return {"jacobi", "Relax a 2-D grid: each cell gets the mean of its 4 neighbours",
          "plate.csv --tolerance 1e-6 -o relaxed.npy",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
