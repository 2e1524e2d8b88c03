// scfree heat3d
#include <fmt/format.h>

#include <array>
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

struct HeatFlags {
  int steps = 100;
  double alpha = 0.1;
  BoundaryFlag boundary;
  GridFlags grid{3, "128x128x128"};
  GridSolverFlags driver;

  void declare(Flags& flags) {
    flags.number("--steps", 0, "How many to take", steps);
    flags.number("--alpha", 0.0, "Diffusivity times dt / dx^2; stable up to 1/6", alpha);
    boundary.declare(flags);
    grid.declare(flags);
    driver.declare(flags, grid.dimensions);
  }
};

template <class T>
void solve(Driver& driver, const HeatFlags& flags, Grid<T>& grid) {
  const std::string instability =
      flags.alpha > 1.0 / 6
          ? fmt::format("the scheme is unstable, as --alpha {} is above 1/6", flags.alpha)
          : "";
  if (!instability.empty()) driver.console().note(instability);
  flags.boundary.note_if_all_fixed(driver.console(), grid.extents());

  take_steps(driver, flags.steps, [&](Index count) {
    stencils::heat(driver.runtime(), grid, count, flags.boundary.value(), flags.alpha);
  });
  const GridSurvey survey = survey_result(driver, grid, instability);

  const std::string steps = counted(flags.steps, "step");
  const std::string title = fmt::format("{} after {}", title_of(flags.grid), steps);
  write_outputs(driver, flags.driver, grid, {title, "temperature", survey.least, survey.greatest});
  Json json = survey.json();
  json["steps"] = flags.steps;
  driver.report(
      json,
      fmt::format("{} of the heat equation on {}, alpha {}, boundary {}\ntemperatures {}\n", steps,
                  survey.describe(), flags.alpha, flags.boundary.name, survey.describe_range()));
}

void run(const HeatFlags& flags) {
  flags.grid.check();
  flags.driver.check(std::array{flags.grid.file}, flags.grid.dimensions);
  Driver driver(flags.driver);
  with_grid(driver, flags.grid, example_block, [&](auto& grid) { solve(driver, flags, grid); });
}

}  // namespace

Command heat3d_command() {
  const auto values = std::make_shared<HeatFlags>();
  return {"heat3d", "Let heat spread through a 3-D grid",
          "block.npy --steps 500 --boundary clamp -o block.vti",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
