#include <algorithm>
#include <cmath>
#include <iterator>

#include <scfree/error.hpp>

#include "io/atoms/elements.hpp"
#include "io/atoms/particle_formats.hpp"
#include "io/file/atomic_file.hpp"

namespace scfree::io {
namespace {

constexpr std::size_t xyz_piece_bytes = std::size_t{64} * 1024;

bool is_element(const std::string& name) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(element_symbols,
                             [&](std::string_view symbol) { return lower_case(symbol) == lower; });
}

std::string one_word(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter <= ' '; }, '_');
  return name.empty() ? std::string(no_element) : name;
}

void check_readable(const std::filesystem::path& path, const Atoms& atoms) {
  const auto is_species = [&](int index) {
    return index >= 0 && index < std::ssize(atoms.species_names);
  };
  if (atoms.positions.size() != 3 * atoms.species.size() ||
      (!atoms.velocities.empty() && atoms.velocities.size() != atoms.positions.size()) ||
      (!atoms.species_types.empty() && atoms.species_types.size() != atoms.species_names.size()) ||
      !std::ranges::all_of(atoms.species, is_species)) {
    throw Error(path.string() + ": the atoms' positions, velocities and species do not match");
  }
  for (const std::vector<double>* values : {&atoms.positions, &atoms.velocities}) {
    if (!std::ranges::all_of(*values, [](double x) { return std::isfinite(x); })) {
      throw Error(path.string() + ": a position or velocity is not finite, so nothing is written");
    }
  }
  for (const XyzParameter& parameter : xyz_parameters) {
    if ((atoms.model.*parameter.value).differs())
      throw Error(fmt::format("{}: the atoms differ in {}", path.string(), parameter.key));
  }
}

/// The words of each species' lines that stand before and after the atom's own numbers.
struct SpeciesColumns {
  std::vector<std::string> before;
  std::vector<std::string> after;
  std::string properties;  ///< Of `after`.
};

/// ASE takes only elements as species, so any other name goes to the column `type`.
void add_types(const Atoms& atoms, SpeciesColumns& columns) {
  std::vector<std::string> types;
  bool are_needed = !atoms.species_types.empty();
  for (std::size_t species = 0; species < atoms.species_names.size(); ++species) {
    const std::string name = one_word(atoms.species_names[species]);
    const bool fits = is_element(name);
    are_needed |= !fits;
    columns.before.emplace_back(fits ? name : no_element);
    types.push_back(fits && !atoms.species_types.empty() ? one_word(atoms.species_types[species])
                                                         : name);
  }
  columns.after.resize(types.size());
  if (!are_needed) return;
  const auto is_int = [](const std::string& type) { return type.size() <= 9 && to_integer(type); };
  columns.properties += std::ranges::all_of(types, is_int) ? ":type:I:1" : ":type:S:1";
  for (std::size_t species = 0; species < types.size(); ++species)
    columns.after[species] += ' ' + types[species];
}

/// Without this column, other programs take each element's own mass.
void add_masses(const Stated& mass, SpeciesColumns& columns) {
  if (!mass.is_given() || mass.least == 1) return;
  columns.properties += ":masses:R:1";
  for (std::string& after : columns.after) after += fmt::format(" {}", mass.least);
}

std::string comment_of(const Atoms& atoms, std::string_view further_properties) {
  std::string text;
  if (const auto& box = atoms.box) {
    text += fmt::format(R"(Lattice="{} 0 0 0 {} 0 0 0 {}" pbc="T T T" )", (*box)[0], (*box)[1],
                        (*box)[2]);
  }
  text += fmt::format("Properties=species:S:1:pos:R:3{}{}",
                      atoms.velocities.empty() ? "" : ":velo:R:3", further_properties);
  for (const XyzParameter& parameter : xyz_parameters) {
    const Stated& value = atoms.model.*parameter.value;
    if (value.is_given()) text += fmt::format(" {}={}", parameter.key, value.least);
  }
  if (!atoms.model.units.empty()) text += fmt::format(" {}={}", xyz_units_key, atoms.model.units);
  return text;
}

}  // namespace

void write_xyz(const std::filesystem::path& path, const Atoms& atoms) {
  check_readable(path, atoms);
  SpeciesColumns columns;
  add_types(atoms, columns);
  add_masses(atoms.model.mass, columns);

  AtomicFile file(path);
  std::string text = fmt::format("{}\n{}\n", atoms.count(), comment_of(atoms, columns.properties));
  const auto append = [&](const double* vector) {
    fmt::format_to(std::back_inserter(text), " {} {} {}", vector[0], vector[1], vector[2]);
  };
  for (Index atom = 0; atom < atoms.count(); ++atom) {
    text += columns.before[atoms.species[atom]];
    append(&atoms.positions[3 * atom]);
    if (!atoms.velocities.empty()) append(&atoms.velocities[3 * atom]);
    text += columns.after[atoms.species[atom]];
    text += '\n';
    if (text.size() >= xyz_piece_bytes) {
      file.write(text);
      text.clear();
    }
  }
  file.write(text);
  file.commit();
}

}  // namespace scfree::io
