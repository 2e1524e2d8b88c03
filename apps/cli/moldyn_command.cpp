// scfree moldyn
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include <scfree/error.hpp>

#include "cli/layout.hpp"
#include "cli/moldyn_model.hpp"
#include "cli/whole_input.hpp"
#include "io/atoms/particles.hpp"
#include "plot/atoms.hpp"
#include "solvers/moldyn/moldyn.hpp"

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

int parse_frame(const std::string& given) {
  if (given == "last") return io::AtomOptions::last_frame;
  int frame = 0;
  const char* const end = given.data() + given.size();
  if (std::from_chars(given.data(), end, frame).ptr == end && frame > 0) return frame;
  throw InputError(
      fmt::format("--frame must be a whole number from 1, or last, not \"{}\"", given));
}

double melting_temperature(const Model& model) {
  return melt_temperature * model.settings.epsilon / model.units.boltzmann;
}

struct MoldynFlags {
  ModelFlags model;
  int frame = 0;
  std::string atom_style;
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
    flags.number("--temperature", 0.0, "Draw the first velocities (default: the file's, or rest)",
                 temperature);
    flags.number<std::uint64_t>("--seed", 0, "Seeds those velocities", seed);
    model.declare(flags);
    input.declare(flags, "XYZ, extended XYZ or LAMMPS data",
                  fmt::format("The example's fcc cells a side (default: {})", example_cells));
    flags.option("--box", "L[,L,L]", "The periodic box's sides (default: the file's)",
                 [this](const std::string& given) { box = parse_box(given); });
    flags.option("--frame", "N|last", "Which of several XYZ frames to read, from 1",
                 [this](const std::string& given) { frame = parse_frame(given); });
    flags.choice("--atom-style", io::atom_style_names(), "Of LAMMPS data (default: the file's)",
                 atom_style);
    flags.section("Output");
    flags.text("-o,--output", "OUT.xyz", "Write the last positions and velocities", output);
    driver.declare(flags, "Draw the energies against time, or with no steps the atoms");
  }

  void check() const {
    input.check();
    model.check();
    if (input.file.empty() && (frame != 0 || !atom_style.empty()))
      throw InputError("--frame and --atom-style describe a file; give one, or drop them");
    driver.check_outputs(std::array{input.file}, std::array{output},
                         [](const std::string& file) { check_output(file, "-o", ".xyz"); });
  }

  bool melts_example() const { return input.file.empty() && steps < 0; }
  Index step_count() const { return melts_example() ? melt_steps : std::max(steps, 0); }
  std::optional<double> first_temperature(const Model& settled) const {
    if (temperature >= 0) return temperature;
    return melts_example() ? std::optional(melting_temperature(settled)) : std::nullopt;
  }
};

/// The atoms have a box, which the model's settings have too.
struct System {
  io::Atoms atoms;
  Model model;
};

System example_system(Driver& driver, const MoldynFlags& flags) {
  const int cells = flags.input.example_size > 0 ? flags.input.example_size : example_cells;
  io::Atoms atoms = driver.reading([&] { return io::fcc_lattice(cells, example_density); });
  Model model = settle_model(flags.model, title_of(flags.input), atoms);
  model.has_sigma = true;
  for (double& coordinate : atoms.positions) coordinate *= model.settings.sigma;
  for (double& side : atoms.box.value()) side *= model.settings.sigma;

  const std::optional<double> temperature = flags.first_temperature(model);
  driver.console().note(fmt::format(
      "no file was given, so this is a generated example: {}³ fcc cells at density {}{}, {}", cells,
      example_density, model.settings.sigma == 1 ? "" : " / sigma³",
      temperature ? fmt::format("temperature {:g}", *temperature) : "at rest"));
  if (!temperature && flags.steps > 0 && !flags.box) {
    driver.console().note(
        fmt::format("a lattice at rest stays as it is; to melt it, pass --temperature {:g}",
                    melting_temperature(model)));
  }
  return {std::move(atoms), model};
}

System read_system(Driver& driver, const MoldynFlags& flags, const std::string& path) {
  io::Atoms atoms = driver.reading([&] {
    return io::read_atoms(path, {flags.input.text.encoding, flags.frame, flags.atom_style});
  });
  const Model model = settle_model(flags.model, path, atoms);
  if (flags.temperature < 0) {
    settle_velocities(flags.model, model, path, atoms);
  } else if (!atoms.velocities.empty() || !atoms.momenta.empty()) {
    driver.console().note("--temperature replaces the file's velocities");
  }
  return {std::move(atoms), model};
}

System first_system(Driver& driver, const MoldynFlags& flags) {
  const std::string path = input_path(driver, flags.input.file);
  System system = path.empty() ? example_system(driver, flags) : read_system(driver, flags, path);
  io::Atoms& atoms = system.atoms;
  Model& model = system.model;
  if (flags.box) atoms.box = flags.box;
  if (!atoms.box) {
    throw InputError(fmt::format(
        "{}: gives no periodic box; pass its sides, as in --box 10 or --box 10,10,20", path));
  }
  model.settings.box = *atoms.box;
  if (const std::optional<double> temperature = flags.first_temperature(model)) {
    const double energy_over_mass = *temperature * model.units.boltzmann / model.settings.mass;
    atoms.velocities = driver.reading(
        [&] { return moldyn::thermal_velocities(atoms.count(), energy_over_mass, flags.seed); });
  }
  if (!model.has_units && !model.is_reduced() &&
      (!atoms.velocities.empty() || flags.step_count() > 0)) {
    driver.console().note(
        "the units are taken to be consistent, with kT for the temperature; for LAMMPS's real or "
        "metal units, pass --units");
  }
  return system;
}

void check_interaction(Console& console, const MoldynFlags& flags, const Model& model,
                       double min_distance) {
  check_length_unit(model, flags.input.file, min_distance);
  if (min_distance < model.settings.cutoff) return;
  console.note(
      fmt::format("at the start no two atoms are within the cutoff, {:g}, so there are no forces",
                  model.settings.cutoff));
}

struct Outcome {
  Index atoms = 0;
  Model model;
  Energies first{};
  Energies last{};
  Index builds = 0;
  double setup_seconds = 0;
  double stepping_seconds = 0;

  double per_atom(double total) const { return total / static_cast<double>(atoms); }
  double temperature() const {
    return atoms > 1
               ? 2 * last.kinetic / (3 * static_cast<double>(atoms - 1)) / model.units.boltzmann
               : 0;
  }
  double pressure() const {
    const auto [x, y, z] = model.settings.box;
    return (2 * last.kinetic + last.virial) / (3 * x * y * z) * model.units.pressure_of_density;
  }
  /// Infinite if the energy has moved from exactly 0.
  double drift() const {
    const double change = last.total() - first.total();
    return change == 0 ? 0 : change / std::abs(first.total());
  }
  /// Whether it gained more than truncating the potential explains, which makes the energy jump by
  /// up to 0.1 epsilon an atom at the usual cutoffs.
  bool heats_up() const {
    return per_atom(last.total() - first.total()) >
           0.1 * model.settings.epsilon + 0.01 * per_atom(first.kinetic);
  }
};

std::string describe(const MoldynFlags& flags, const Outcome& outcome) {
  return fmt::format("{} in a box of {:.6g}, cutoff {:g}, in {}", counted(outcome.atoms, "atom"),
                     fmt::join(outcome.model.settings.box, " × "), outcome.model.settings.cutoff,
                     flags.input.precision_name());
}

std::string summary_of(const MoldynFlags& flags, const Outcome& outcome) {
  std::string summary = describe(flags, outcome) + '\n';
  const Model& model = outcome.model;
  if (!model.is_reduced()) {
    summary += fmt::format("epsilon {}, sigma {}, mass {}, in {} units\n", model.settings.epsilon,
                           model.settings.sigma, model.mass, model.units.name);
  }
  std::string seconds = fmt::format("set-up {}", duration(outcome.setup_seconds));
  if (flags.step_count() > 0) {
    summary += fmt::format("{} of {:g}, energy drift {:.3g}, {}\n",
                           counted(flags.step_count(), "step"), model.settings.dt, outcome.drift(),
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
  const moldyn::Settings& settings = outcome.model.settings;
  return {
      {"atoms", outcome.atoms},
      {"box", settings.box},
      {"precision", flags.input.precision_name()},
      {"units", outcome.model.units.name},
      {"epsilon", settings.epsilon},
      {"sigma", settings.sigma},
      {"mass", outcome.model.mass},
      {"cutoff", settings.cutoff},
      {"dt", settings.dt},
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
  constexpr Index max_batches = 200;
  constexpr Index min_unplotted = 20;
  return std::max((steps + max_batches - 1) / max_batches, plots ? 1 : min_unplotted);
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
      samples.push_back({static_cast<double>(done) * outcome.model.settings.dt,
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
  System system = first_system(driver, flags);
  io::Atoms& atoms = system.atoms;
  const moldyn::Settings& settings = system.model.settings;
  Outcome outcome{.atoms = atoms.count(), .model = system.model};

  driver.console().status("setting up");
  std::optional<moldyn::Simulation<T>> simulation;
  Phase setup(driver);
  setup.run([&] {
    simulation.emplace(driver.runtime(), atoms.positions, atoms.velocities, settings);
    outcome.first = outcome.last = simulation->energies();
  });
  outcome.setup_seconds = setup.seconds();
  if (outcome.atoms > 1)
    check_interaction(driver.console(), flags, system.model, simulation->first_least_distance());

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
    atoms.model = system.model.stated();
    if (driver.leads()) io::write_xyz(flags.output, atoms);
  }
  if (!flags.driver.plot.empty()) {
    driver.write_plot([&] {
      const std::string title = title_of(flags.input);
      const std::string subtitle = describe(flags, outcome);
      return draws_atoms ? plot::draw_atoms(
                               {title, subtitle, settings.box, atoms.positions, settings.sigma})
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
