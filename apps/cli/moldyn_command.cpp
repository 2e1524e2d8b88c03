// scfree moldyn
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include <scfree/error.hpp>

#include "cli/layout.hpp"
#include "cli/whole_input.hpp"
#include "io/irregular/particles.hpp"
#include "moldyn/moldyn.hpp"
#include "plot/atoms.hpp"

namespace scfree::cli {
namespace {

using moldyn::Energies;
using Box = std::array<double, 3>;

constexpr int example_cells = 10;
constexpr double example_density = 0.8442;
constexpr int melt_steps = 200;
constexpr double melt_temperature = 1.44;

Box parse_box(const std::string& given) {
  const std::vector<double> sides = numbers_between_commas(given);
  if (std::ranges::all_of(sides, [](double side) { return side > 0; })) {
    if (sides.size() == 1) return {sides[0], sides[0], sides[0]};
    if (sides.size() == 3) return {sides[0], sides[1], sides[2]};
  }
  throw InputError(fmt::format(
      "--box must be one positive length or three, as in 10 or 10,10,20, not \"{}\"", given));
}

struct MoldynFlags {
  moldyn::Settings settings;
  std::optional<Box> box;
  int steps = -1;           ///< Negative unless it is given.
  double temperature = -1;  ///< The same.
  std::uint64_t seed = 0;
  std::string output;
  WholeInputFlags input;
  SolverFlags driver;

  void declare(Flags& flags) {
    flags.number("--steps", 0,
                 fmt::format("How many to take (default: 0, which only evaluates; the example "
                             "melts for {})",
                             melt_steps),
                 steps);
    flags.number("--dt", 0.0, "The time step", settings.dt);
    flags.number("--cutoff", 0.0, "Atoms further apart do not interact", settings.cutoff);
    flags.number("--skin", 0.0, "How far neighbour lists reach beyond it", settings.skin);
    flags.number("--temperature", 0.0, "Draw the first velocities (default: the file's, or rest)",
                 temperature);
    flags.number<std::uint64_t>("--seed", 0, "Seeds those velocities", seed);
    input.declare(flags, "XYZ, extended XYZ or LAMMPS data",
                  fmt::format("The example's fcc cells a side (default: {})", example_cells));
    flags.option("--box", "L[,L,L]", "The periodic box's sides (default: the file's)",
                 [this](const std::string& given) { box = parse_box(given); });
    flags.section("Output");
    flags.text("-o,--output", "OUT.xyz", "Write the last positions and velocities", output);
    driver.declare(flags, "Draw the energies against time, or with no steps the atoms");
  }

  void check() const {
    input.check();
    if (settings.dt == 0)
      throw InputError("--dt must be above 0; to only evaluate, pass --steps 0");
    if (settings.cutoff == 0) throw InputError("--cutoff must be above 0");
    driver.check_outputs(std::array{input.file}, std::array{output},
                         [](const std::string& file) { check_output(file, "-o", ".xyz"); });
  }

  bool melts_example() const { return input.file.empty() && steps < 0; }
  Index step_count() const { return melts_example() ? melt_steps : std::max(steps, 0); }
  std::optional<double> first_temperature() const {
    if (temperature >= 0) return temperature;
    return melts_example() ? std::optional(melt_temperature) : std::nullopt;
  }
};

io::Atoms example_atoms(const MoldynFlags& flags) {
  const int cells = flags.input.example_size > 0 ? flags.input.example_size : example_cells;
  io::Atoms atoms = io::fcc_lattice(cells, example_density);
  const std::optional<double> temperature = flags.first_temperature();
  atoms.notes.push_back(fmt::format(
      "no file was given, so this is a generated example: {}³ fcc cells at density {}, {}", cells,
      example_density, temperature ? fmt::format("temperature {}", *temperature) : "at rest"));
  if (!temperature && flags.steps > 0 && !flags.box) {
    atoms.notes.push_back(fmt::format(
        "a lattice at rest stays as it is; to melt it, pass --temperature {}", melt_temperature));
  }
  return atoms;
}

/// The result has a box.
io::Atoms first_atoms(Driver& driver, const MoldynFlags& flags) {
  const std::string path = input_path(driver, flags.input.file);
  io::Atoms atoms =
      driver.reading([&] { return path.empty() ? example_atoms(flags) : io::read_atoms(path); });
  driver.console().notes(atoms.notes);
  if (flags.box) atoms.box = flags.box;
  if (!atoms.box) {
    throw InputError(fmt::format(
        "{}: gives no periodic box; pass its sides, as in --box 10 or --box 10,10,20", path));
  }
  if (const std::optional<double> temperature = flags.first_temperature()) {
    if (!atoms.velocities.empty())
      driver.console().note("--temperature replaces the file's velocities");
    atoms.velocities = driver.reading(
        [&] { return moldyn::thermal_velocities(atoms.count(), *temperature, flags.seed); });
  }
  return atoms;
}

struct Outcome {
  Index atoms = 0;
  Box box{};
  Energies first{};
  Energies last{};
  Index builds = 0;
  double setup_seconds = 0;
  double stepping_seconds = 0;

  double per_atom(double total) const { return total / static_cast<double>(atoms); }
  double temperature() const {
    return atoms > 1 ? 2 * last.kinetic / (3 * static_cast<double>(atoms - 1)) : 0;
  }
  double pressure() const {
    return (2 * last.kinetic + last.virial) / (3 * box[0] * box[1] * box[2]);
  }
  /// Infinite if the energy has moved from exactly 0.
  double drift() const {
    const double change = last.total() - first.total();
    return change == 0 ? 0 : change / std::abs(first.total());
  }
  /// Whether it gained more than truncating the potential explains, which makes the energy jump by
  /// up to 0.1 an atom at the usual cutoffs.
  bool heats_up() const {
    return per_atom(last.total() - first.total()) > 0.1 + 0.01 * per_atom(first.kinetic);
  }
};

std::string describe(const MoldynFlags& flags, const Outcome& outcome) {
  return fmt::format("{} in a box of {:.6g}, cutoff {}, in {}", counted(outcome.atoms, "atom"),
                     fmt::join(outcome.box, " × "), flags.settings.cutoff,
                     flags.input.precision_name());
}

std::string summary_of(const MoldynFlags& flags, const Outcome& outcome) {
  std::string summary = describe(flags, outcome) + '\n';
  std::string seconds = fmt::format("set-up {}", duration(outcome.setup_seconds));
  if (flags.step_count() > 0) {
    summary += fmt::format("{} of {}, energy drift {:.3g}, {}\n",
                           counted(flags.step_count(), "step"), flags.settings.dt, outcome.drift(),
                           counted(outcome.builds, "neighbour list build"));
    seconds += fmt::format(", stepping {}", duration(outcome.stepping_seconds));
  }
  const auto line = [&](const char* name, double total) {
    return Line{name, fmt::format("{:.8g}", total), fmt::format("{:.8g}", outcome.per_atom(total))};
  };
  const Energies& last = outcome.last;
  return fmt::format("{}temperature {:.6g}, pressure {:.6g}\n{}\n\n{}", summary,
                     outcome.temperature(), outcome.pressure(), seconds,
                     tabulate({{"", "all atoms", "an atom"},
                               line("potential energy", last.potential),
                               line("kinetic energy", last.kinetic),
                               line("total energy", last.total()),
                               line("virial", last.virial)},
                              1));
}

Json json_of(const MoldynFlags& flags, const Outcome& outcome) {
  return {
      {"atoms", outcome.atoms},
      {"box", outcome.box},
      {"precision", flags.input.precision_name()},
      {"cutoff", flags.settings.cutoff},
      {"dt", flags.settings.dt},
      {"steps", flags.step_count()},
      {"potential_energy", outcome.last.potential},
      {"kinetic_energy", outcome.last.kinetic},
      {"total_energy", outcome.last.total()},
      {"virial", outcome.last.virial},
      {"temperature", outcome.temperature()},
      {"pressure", outcome.pressure()},
      {"first_total_energy", outcome.first.total()},
      {"energy_drift", outcome.drift()},
      {"neighbor_builds", outcome.builds},
      {"phase_seconds", {{"setup", outcome.setup_seconds}, {"solve", outcome.stepping_seconds}}}};
}

/// The steps between looks at the simulation. Each look costs a pass over the atoms.
Index steps_a_batch(Index steps, bool plots) {
  constexpr Index most_batches = 200;
  constexpr Index least_unplotted = 20;
  return std::max((steps + most_batches - 1) / most_batches, plots ? 1 : least_unplotted);
}

/// Takes every step, and returns the samples for a plot, if one is asked for.
template <class T>
std::vector<plot::EnergySample> simulate(Driver& driver, const MoldynFlags& flags,
                                         moldyn::Simulation<T>& simulation, Outcome& outcome) {
  const Index steps = flags.step_count();
  const bool plots = !flags.driver.plot.empty();
  std::vector<plot::EnergySample> samples;
  Phase stepping(driver);
  for (Index done = 0;;) {
    if (plots) {
      samples.push_back({static_cast<double>(done) * flags.settings.dt,
                         outcome.per_atom(outcome.last.kinetic),
                         outcome.per_atom(outcome.last.potential)});
    }
    if (done == steps) break;
    driver.console().progress("stepping", done, steps);
    const Index count = std::min(steps_a_batch(steps, plots), steps - done);
    done += count;
    stepping.run([&] {
      simulation.advance(count);
      if (plots || done == steps) outcome.last = simulation.energies();
    });
  }
  outcome.builds = simulation.builds();
  outcome.stepping_seconds = stepping.seconds();
  return samples;
}

template <class T>
void solve(Driver& driver, const MoldynFlags& flags) {
  io::Atoms atoms = first_atoms(driver, flags);
  Outcome outcome{.atoms = atoms.count(), .box = *atoms.box};
  moldyn::Settings settings = flags.settings;
  settings.box = outcome.box;

  driver.console().status("setting up");
  std::optional<moldyn::Simulation<T>> simulation;
  Phase setup(driver);
  setup.run([&] {
    simulation.emplace(driver.runtime(), atoms.positions, atoms.velocities, settings);
    outcome.first = outcome.last = simulation->energies();
  });
  outcome.setup_seconds = setup.seconds();

  const bool draws_atoms = !flags.driver.plot.empty() && flags.step_count() == 0;
  atoms.velocities = std::vector<double>();
  if (!driver.leads() || (flags.output.empty() && !draws_atoms)) atoms = io::Atoms();

  const std::vector<plot::EnergySample> samples = simulate(driver, flags, *simulation, outcome);
  if (outcome.heats_up()) {
    driver.console().note(fmt::format(
        "the total energy rose from {:.6g} to {:.6g}; atoms may overlap, or --dt be too long",
        outcome.first.total(), outcome.last.total()));
  }

  if (!flags.output.empty()) {
    driver.console().status("writing");
    atoms.positions = simulation->positions(atoms.positions);
    atoms.velocities = simulation->velocities();
    if (driver.leads()) io::write_xyz(flags.output, atoms);
  }
  if (!flags.driver.plot.empty()) {
    driver.write_plot([&] {
      const std::string title = title_of(flags.input);
      const std::string subtitle = describe(flags, outcome);
      return draws_atoms ? plot::draw_atoms({title, subtitle, outcome.box, atoms.positions})
                         : plot::draw_energies({title, subtitle, samples});
    });
  }
  driver.report(json_of(flags, outcome), summary_of(flags, outcome));
}

void run(const MoldynFlags& flags) {
  flags.check();
  Driver driver(flags.driver);
  flags.input.f32() ? solve<float>(driver, flags) : solve<double>(driver, flags);
}

}  // namespace

Command moldyn_command() {
  const auto values = std::make_shared<MoldynFlags>();
  return {"moldyn", "Move Lennard-Jones atoms in a periodic box",
          "liquid.xyz --box 5 --temperature 0.85 --steps 100 -o last.xyz",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
