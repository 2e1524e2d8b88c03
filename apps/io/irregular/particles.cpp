#include "io/irregular/particles.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <scfree/error.hpp>

#include "io/atomic_file.hpp"
#include "io/compression.hpp"
#include "io/irregular/particle_formats.hpp"

namespace scfree::io {
namespace {

/// A cell made from its angles has cos 90° off its diagonal, which rounding leaves short of 0.
constexpr double most_tilt = 1e-12;
constexpr int most_fcc_cells = 812;
constexpr std::size_t xyz_piece_bytes = std::size_t{64} * 1024;

std::string safe_word(std::string name) {
  const auto is_unsafe = [](char letter) {
    constexpr std::string_view quoting = "\"'\\#";
    return letter <= ' ' || letter > '~' || quoting.find(letter) != quoting.npos;
  };
  std::replace_if(name.begin(), name.end(), is_unsafe, '_');
  return name.empty() ? "X" : name;
}

void check_readable(const std::filesystem::path& path, const Atoms& atoms) {
  const auto is_species = [&](int index) {
    return index >= 0 && index < std::ssize(atoms.species_names);
  };
  if (atoms.positions.size() != 3 * atoms.species.size() ||
      (!atoms.velocities.empty() && atoms.velocities.size() != atoms.positions.size()) ||
      !std::all_of(atoms.species.begin(), atoms.species.end(), is_species)) {
    throw Error(path.string() + ": the atoms' positions, velocities and species do not match");
  }
  for (const std::vector<double>* values : {&atoms.positions, &atoms.velocities}) {
    if (!std::all_of(values->begin(), values->end(), [](double x) { return std::isfinite(x); })) {
      throw Error(path.string() + ": a position or velocity is not finite, so nothing is written");
    }
  }
}

}  // namespace

int SpeciesNumbers::number_of(std::string_view name, Atoms& atoms) {
  if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
  atoms.species_names.push_back(valid_utf8(name));
  return numbers_.emplace(name, static_cast<int>(numbers_.size())).first->second;
}

std::array<double, 3> box_of(const std::array<double, 9>& edges, const LineScanner& scanner) {
  const std::array sides{edges[0], edges[4], edges[8]};
  for (int at = 0; at < 9; ++at) {
    if (at % 4 != 0 && std::abs(edges[at]) > most_tilt * std::abs(sides[at / 3])) {
      scanner.fail("triclinic cells are not supported; use a box whose edges lie along x, y and z");
    }
  }
  for (const double side : sides) {
    if (!(side > 0 && std::isfinite(side))) {
      scanner.fail("a side of the box is {}; give each a positive length", side);
    }
  }
  return sides;
}

Atoms read_atoms(const std::filesystem::path& path) {
  const TextFile text = decode_text(open_unpacked(path), "", "convert it to XYZ or LAMMPS data");
  LineScanner scanner(text);
  scanner.next_line();
  if (scanner.rest().starts_with("ITEM:")) {
    scanner.fail("this is a LAMMPS dump, not a data file; save the atoms with write_data");
  }
  Atoms atoms = to_integer(scanner.rest()) ? read_xyz(text) : read_lammps_data(text);
  if (atoms.species_names.size() > 1) {
    atoms.notes.push_back(text.file.message(
        fmt::format("the {} species are all treated alike", atoms.species_names.size())));
  }
  return atoms;
}

void write_xyz(const std::filesystem::path& path, const Atoms& atoms) {
  check_readable(path, atoms);
  std::vector<std::string> names;
  names.reserve(atoms.species_names.size());
  for (const std::string& name : atoms.species_names) names.push_back(safe_word(name));

  AtomicFile file(path);
  std::string text = fmt::format("{}\n", atoms.count());
  if (const auto& box = atoms.box) {
    text += fmt::format(R"(Lattice="{} 0 0 0 {} 0 0 0 {}" pbc="T T T" )", (*box)[0], (*box)[1],
                        (*box)[2]);
  }
  text += "Properties=species:S:1:pos:R:3";
  text += atoms.velocities.empty() ? "\n" : ":velo:R:3\n";
  const auto append = [&](const double* vector) {
    fmt::format_to(std::back_inserter(text), " {} {} {}", vector[0], vector[1], vector[2]);
  };
  for (Index atom = 0; atom < atoms.count(); ++atom) {
    text += names[atoms.species[atom]];
    append(&atoms.positions[3 * atom]);
    if (!atoms.velocities.empty()) append(&atoms.velocities[3 * atom]);
    text += '\n';
    if (text.size() >= xyz_piece_bytes) {
      file.write(text);
      text.clear();
    }
  }
  file.write(text);
  file.commit();
}

Atoms fcc_lattice(int cells, double density) {
  if (cells < 1 || cells > most_fcc_cells) {
    throw InputError(
        fmt::format("an fcc lattice has from 1 to {} cells a side, not {}", most_fcc_cells, cells));
  }
  const double side = std::cbrt(4 / density);
  if (!(side > 0 && std::isfinite(side))) {
    throw InputError(fmt::format("the density must be positive and finite, not {}", density));
  }
  constexpr double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
  const Index cell_count = Index{cells} * cells * cells;

  Atoms atoms;
  atoms.box = {cells * side, cells * side, cells * side};
  atoms.species_names = {"Ar"};
  atoms.species.resize(4 * cell_count);
  atoms.positions.reserve(12 * cell_count);
  for (Index cell = 0; cell < cell_count; ++cell) {
    const Index corner[] = {cell % cells, cell / cells % cells, cell / cells / cells};
    for (const auto& offset : basis) {
      for (int axis = 0; axis < 3; ++axis) {
        atoms.positions.push_back((static_cast<double>(corner[axis]) + offset[axis]) * side);
      }
    }
  }
  return atoms;
}

}  // namespace scfree::io
