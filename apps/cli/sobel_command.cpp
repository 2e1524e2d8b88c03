// scfree sobel
#include <fmt/format.h>

#include <array>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/example_grids.hpp"
#include "cli/grid_input.hpp"
#include "cli/grid_output.hpp"
#include "solvers/stencils/stencils.hpp"

namespace scfree::cli {
namespace {

struct SobelFlags {
  GridFlags grid{2, "512x512"};
  GridSolverFlags driver;

  void declare(Flags& flags) {
    grid.declare(flags);
    driver.declare(flags, grid.dimensions);
  }
};

template <class T>
void solve(Driver& driver, const SobelFlags& flags, Grid<T>& image) {
  driver.console().status("finding edges");
  driver.solving([&] { stencils::sobel(driver.runtime(), image); });
  const GridSurvey survey = survey_result(driver, image);

  const std::string title = fmt::format("edges of {}", title_of(flags.grid));
  write_outputs(driver, flags.driver, image, {title, "gradient", 0, survey.greatest});
  driver.report(survey.json(), fmt::format("Sobel gradient of {}\nmagnitudes {}\n",
                                           survey.describe(), survey.describe_range()));
}

void run(const SobelFlags& flags) {
  flags.grid.check();
  flags.driver.check(std::array{flags.grid.file}, flags.grid.dimensions);
  Driver driver(flags.driver);
  with_grid(driver, flags.grid, example_picture, [&](auto& image) { solve(driver, flags, image); });
}

}  // namespace

Command sobel_command() {
  const auto values = std::make_shared<SobelFlags>();
  return {"sobel", "Find the edges in a picture or any 2-D grid", "photo.png -o edges.png",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
