#include "cli/moldyn_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <scfree/error.hpp>

#include "io/file/unicode.hpp"

namespace scfree::cli {
namespace {

constexpr moldyn::Settings reduced_defaults;

std::vector<std::string> unit_names() {
  std::vector<std::string> names;
  for (const moldyn::Units& units : moldyn::unit_systems) names.emplace_back(units.name);
  return names;
}

moldyn::Units units_called(const std::string& name, const std::string& file) {
  const auto* const units = std::ranges::find(moldyn::unit_systems, name, &moldyn::Units::name);
  if (units != std::end(moldyn::unit_systems)) return *units;
  throw InputError(fmt::format("{}: the units {} are unknown; pass --units {}", file,
                               io::quote(name), fmt::join(unit_names(), "|")));
}

struct Parameter {
  std::string_view name;  ///< Also that of its flag.
  double given;
  io::Stated stated;

  /// Nothing unless the flag or the file gives it.
  std::optional<double> value() const {
    if (given > 0) return given;
    return stated.is_given() ? std::optional(stated.least) : std::nullopt;
  }
};

/// "--epsilon X --sigma X".
std::string flags_for(const std::vector<std::string_view>& names) {
  return fmt::format("--{} X", fmt::join(names, " X --"));
}

void check_alike(std::initializer_list<Parameter> parameters, const std::string& file) {
  std::vector<std::string_view> names;
  std::vector<std::string> ranges;
  for (const auto& [name, given, stated] : parameters) {
    if (given > 0 || !stated.is_given()) continue;
    if (stated.differs()) {
      names.push_back(name);
      ranges.push_back(fmt::format("{} ({} to {})", name, stated.least, stated.most));
    } else if (stated.least <= 0) {
      throw InputError(
          fmt::format("{0}: its {1} is {2}, but must be above 0; correct it, or pass --{1} X", file,
                      name, stated.least));
    }
  }
  if (names.empty()) return;
  throw InputError(fmt::format(
      "{}: the atoms differ in {}, but a run has only one kind; to treat them alike, pass {}", file,
      fmt::join(ranges, " and "), flags_for(names)));
}

io::Omission several_species(const io::Atoms& atoms, const std::vector<std::string_view>& lacking) {
  const auto name = [&](int species) {
    const std::string& own = atoms.species_names[species];
    const bool has_type = !atoms.species_types.empty() && atoms.species_types[species] != own;
    return io::quote(own) + (has_type ? " of type " + io::quote(atoms.species_types[species]) : "");
  };
  return {"species",
          fmt::format("{} species ({}, {}{}) with no {} given", atoms.species_names.size(), name(0),
                      name(1), atoms.species_names.size() > 2 ? ", ..." : "",
                      fmt::join(lacking, " or "))};
}

bool has_motion(const std::vector<double>& components) {
  return std::ranges::any_of(components, [](double value) { return value != 0; });
}

/// As in ångströms and g/mol, where the usual units of time are not consistent with those of
/// energy.
bool looks_atomic(const Model& model) { return model.settings.sigma >= 2 && model.mass > 1; }

}  // namespace

void ModelFlags::declare(Flags& flags) {
  flags.section("Model");
  flags.number("--epsilon", 0.0, "The depth of the potential (default: the file's, or 1)", epsilon);
  flags.number("--sigma", 0.0, "The distance at which it is 0 (default: the file's, or 1)", sigma);
  flags.number("--mass", 0.0, "Of every atom (default: the file's, or 1)", mass);
  flags.number("--cutoff", 0.0,
               fmt::format("Atoms further apart do not interact (default: the file's, or {} sigma)",
                           reduced_defaults.cutoff),
               cutoff);
  flags.number("--skin", 0.0,
               fmt::format("How far neighbour lists reach beyond it (default: {} sigma)",
                           reduced_defaults.skin),
               skin);
  flags.number(
      "--dt", 0.0,
      fmt::format("The time step (default: {} sigma sqrt(mass / epsilon))", reduced_defaults.dt),
      dt);
  flags.choice("--units", unit_names(),
               "As in LAMMPS; lj stands for any consistent units (default: the file's, or lj)",
               units);
  ignored.declare(flags, {"bonds", "angles", "dihedrals", "impropers", "charges", "sections",
                          "species", "pbc", "constraints", "columns", "velocities", "momenta"});
}

void ModelFlags::check() const {
  if (dt == 0) throw InputError("--dt must be above 0; to only evaluate, pass --steps 0");
  for (const auto& [name, value] :
       {std::pair{"epsilon", epsilon}, {"sigma", sigma}, {"mass", mass}, {"cutoff", cutoff}}) {
    if (value == 0) throw InputError(fmt::format("--{} must be above 0", name));
  }
}

io::StatedModel Model::stated() const {
  io::StatedModel model;
  model.epsilon.add(settings.epsilon);
  model.sigma.add(settings.sigma);
  model.mass.add(mass);
  if (has_cutoff) model.cutoff.add(settings.cutoff);
  model.units = units.name;
  return model;
}

Model settle_model(const ModelFlags& flags, const std::string& file, const io::Atoms& atoms) {
  const io::StatedModel& stated = atoms.model;
  const Parameter epsilon{"epsilon", flags.epsilon, stated.epsilon};
  const Parameter sigma{"sigma", flags.sigma, stated.sigma};
  const Parameter mass{"mass", flags.mass, stated.mass};
  const Parameter cutoff{"cutoff", flags.cutoff, stated.cutoff};
  if (!stated.other_forces.empty() && !(epsilon.value() && sigma.value())) {
    throw InputError(fmt::format(
        "{}: the file has {}, but the only one here is lj/cut; to use that in its place, pass {}",
        file, stated.other_forces, flags_for({epsilon.name, sigma.name})));
  }
  check_alike({epsilon, sigma, mass, cutoff}, file);

  Model model;
  const std::string& units = flags.units.empty() ? stated.units : flags.units;
  model.has_units = !units.empty();
  if (model.has_units) model.units = units_called(units, file);
  std::vector<std::string_view> lacking;
  for (const Parameter& parameter : {epsilon, sigma, mass}) {
    if (!parameter.value()) lacking.push_back(parameter.name);
  }
  if (!lacking.empty() && model.units.name != moldyn::consistent_units.name) {
    throw InputError(fmt::format("{}: in {} units there is no default for {}; pass {}", file, units,
                                 fmt::join(lacking, " or "), flags_for(lacking)));
  }
  std::vector<io::Omission> omissions = atoms.omissions;
  if (!lacking.empty() && atoms.species_names.size() > 1)
    omissions.push_back(several_species(atoms, lacking));
  flags.ignored.check(file, omissions,
                      "a run has only free Lennard-Jones atoms, all alike, in a periodic box");

  model.has_sigma = sigma.value().has_value();
  model.has_mass = mass.value().has_value();
  model.has_cutoff = cutoff.value().has_value();
  model.mass = mass.value().value_or(1);
  moldyn::Settings& settings = model.settings;
  settings.epsilon = epsilon.value().value_or(1);
  settings.sigma = sigma.value().value_or(1);
  settings.mass = model.mass * model.units.energy_of_mv2;
  settings.cutoff = cutoff.value().value_or(reduced_defaults.cutoff * settings.sigma);
  settings.skin = flags.skin >= 0 ? flags.skin : reduced_defaults.skin * settings.sigma;
  settings.dt = flags.dt > 0 ? flags.dt : reduced_defaults.dt * settings.reduced_time();
  return model;
}

void settle_velocities(const ModelFlags& flags, const Model& model, const std::string& file,
                       io::Atoms& atoms) {
  if (flags.ignored.has("velocities")) atoms.velocities.clear();
  if (!model.has_units && looks_atomic(model) && has_motion(atoms.velocities)) {
    throw InputError(fmt::format(
        "{}: the file has velocities, but does not name their units; pass --units real for Å/fs "
        "and kcal/mol, --units metal for Å/ps and eV, or --units lj if mv²/2 is an energy as it "
        "stands",
        file));
  }
  std::vector<double> momenta = std::exchange(atoms.momenta, {});
  if (momenta.empty() || flags.ignored.has("momenta")) return;
  if (!atoms.velocities.empty()) {
    throw InputError(
        fmt::format("{}: the file has both velocities and momenta; pass --ignore velocities or "
                    "--ignore momenta",
                    file));
  }
  if (!model.has_mass && has_motion(momenta)) {
    throw InputError(fmt::format(
        "{}: the file has momenta but no masses; pass --mass X, which for ASE is the element's in "
        "atomic mass units, or --ignore momenta to start at rest",
        file));
  }
  const double momentum_of_speed = model.mass * std::sqrt(model.units.energy_of_mv2);
  for (double& value : momenta) value /= momentum_of_speed;
  atoms.velocities = std::move(momenta);
}

void check_length_unit(const Model& model, const std::string& file, double min_distance) {
  if (model.has_sigma || min_distance < reduced_defaults.cutoff) return;
  throw InputError(fmt::format(
      "{}: no two atoms are within {} of each other, so they hardly interact with the default "
      "sigma of 1, and the lengths may be in ångströms; pass --sigma and --epsilon in the file's "
      "units (for argon, 3.405 Å and 0.0103 eV), or --sigma 1 for a thin gas in reduced units",
      file, std::min(reduced_defaults.cutoff, model.settings.cutoff)));
}

}  // namespace scfree::cli
