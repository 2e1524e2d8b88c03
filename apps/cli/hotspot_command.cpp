// scfree hotspot
#include <fmt/format.h>

#include <array>
#include <memory>
#include <nlohmann/json.hpp>

#include <scfree/error.hpp>

#include "cli/example_grids.hpp"
#include "cli/grid_input.hpp"
#include "cli/grid_output.hpp"
#include "cli/layout.hpp"
#include "cli/stepping.hpp"
#include "solvers/stencils/stencils.hpp"

namespace scfree::cli {
namespace {

struct HotspotFlags {
  int steps = 1000;
  GridFlags grid{2, "512x512"};  ///< Its file has the temperatures.
  std::string power;
  std::string power_dataset;
  GridSolverFlags driver;

  void declare(Flags& flags) {
    flags.number("--steps", 0, "How many to take", steps);
    flags.section("Input");
    flags.text("TEMP", "", "The first temperatures: n x n values, as a grid or one a line",
               grid.file);
    flags.text("POWER", "", "Each cell's watts, likewise; without both, a generated example",
               power);
    flags.text("--dataset", "NAME", "TEMP's array, in an .npz or HDF5 file of several",
               grid.dataset);
    flags.text("--power-dataset", "NAME", "POWER's array, likewise", power_dataset);
    grid.declare_example(flags, "SIZE", grid.example_size);
    grid.declare_delimited(flags);
    grid.declare_picture(flags);
    driver.declare(flags, grid.dimensions);
  }

  void check() const {
    grid.check();
    if (grid.file.empty() && !(grid.dataset.empty() && power_dataset.empty()))
      throw InputError("--dataset and --power-dataset need files");
    if (!grid.file.empty() && power.empty()) {
      throw InputError(
          fmt::format("{} is the only file; name the temperatures and then the power: scfree "
                      "hotspot TEMP POWER",
                      grid.file));
    }
    if (const std::vector<Index> extents = grid.example_extents(); extents[0] != extents[1])
      throw InputError(fmt::format("--generate must be a square, not \"{}\"", grid.generate));
    driver.check(std::array{grid.file, power}, grid.dimensions);
  }
};

struct Chip {
  std::unique_ptr<io::GridReader> temperature;
  std::unique_ptr<io::GridReader> power;
};

Chip open_chip(Driver& driver, const HotspotFlags& flags) {
  const auto open = [&](const std::string& file, const std::string& dataset,
                        const io::ExampleGrid& example) {
    const std::string path = input_path(driver, file);
    return driver.reading([&] {
      return file.empty() ? io::generate_grid(flags.grid.example_extents(), example)
                          : io::open_square_grid(path, driver.threads(), flags.grid.text,
                                                 flags.grid.picture, dataset);
    });
  };
  Chip chip{open(flags.grid.file, flags.grid.dataset, example_chip_temperature),
            open(flags.power, flags.power_dataset, example_chip_power)};
  // One note says enough of the example.
  if (!flags.grid.file.empty()) driver.console().notes(chip.temperature->notes());
  driver.console().notes(chip.power->notes());
  if (chip.temperature->extents() != chip.power->extents()) {
    throw InputError(fmt::format("{} has {} temperatures, but {} has the power of {} cells",
                                 flags.grid.file, shape_text(chip.temperature->extents()),
                                 flags.power, shape_text(chip.power->extents())));
  }
  return chip;
}

template <class T>
void solve(Driver& driver, const HotspotFlags& flags, const Chip& chip) {
  Grid<T> temperature = read_grid<T>(driver, *chip.temperature);
  const Grid<T> power = read_grid<T>(driver, *chip.power);
  const std::string instability =
      temperature.extents().front() > stencils::finest_stable_chip
          ? fmt::format("the model's time step is unstable on more than {0} × {0} cells",
                        grouped(stencils::finest_stable_chip))
          : "";
  if (!instability.empty()) driver.console().note(instability);

  take_steps(driver, flags.steps,
             [&](Index count) { stencils::hotspot(driver.runtime(), temperature, power, count); });
  const GridSurvey survey = survey_result(driver, temperature, instability);

  const std::string steps = counted(flags.steps, "step");
  const std::string title = fmt::format("{} after {}", title_of(flags.grid), steps);
  write_outputs(driver, flags.driver, temperature,
                {title, "temperature", survey.least, survey.greatest});
  Json json = survey.json();
  json["steps"] = flags.steps;
  json["max_temperature"] = survey.greatest;
  driver.report(json, fmt::format("{} of the chip model on {}\ntemperatures {}\n", steps,
                                  survey.describe(), survey.describe_range()));
}

void run(const HotspotFlags& flags) {
  flags.check();
  Driver driver(flags.driver);
  const Chip chip = open_chip(driver, flags);
  flags.grid.wants_f32(chip.temperature->holds_f32() && chip.power->holds_f32())
      ? solve<float>(driver, flags, chip)
      : solve<double>(driver, flags, chip);
}

}  // namespace

Command hotspot_command() {
  const auto values = std::make_shared<HotspotFlags>();
  return {"hotspot", "Follow a chip's temperature, in Rodinia's model",
          "temperature.txt power.txt --steps 100 --plot chip.svg",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
