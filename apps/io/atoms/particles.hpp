#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <scfree/range.hpp>

#include "io/omission.hpp"

namespace scfree::io {

/// The range of the values that a file gives its atoms for one parameter.
struct Stated {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();

  void add(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  bool is_given() const { return least <= most; }
  bool differs() const { return least < most; }
};

/// What a file says of the atoms' masses and of Lennard-Jones forces between them.
struct StatedModel {
  Stated epsilon;
  Stated sigma;
  Stated mass;
  Stated cutoff;
  std::string units;         ///< LAMMPS's name for them, or empty.
  std::string other_forces;  ///< Any that it has instead, as in "pair style morse".
};

struct Atoms {
  std::vector<double> positions;   ///< Three for each atom; they may lie outside the box.
  std::vector<double> velocities;  ///< Three for each atom, or empty.
  std::vector<double> momenta;     ///< The same. As in ASE, p² / 2m is in the unit of energy.
  std::vector<std::string> species_names;
  /// For each species, the type that the file gives it beside its name; or empty.
  std::vector<std::string> species_types;
  std::vector<int> species;                  ///< For each atom, an index into `species_names`.
  std::optional<std::array<double, 3>> box;  ///< The lengths of its sides.
  StatedModel model;
  std::vector<Omission> omissions;

  Index count() const { return std::ssize(positions) / 3; }
};

struct AtomOptions {
  static constexpr int last_frame = -1;

  std::string encoding{};
  int frame = 0;             ///< From 1, or `last_frame`. With 0 the file must have only one.
  std::string atom_style{};  ///< Of LAMMPS data, in the place of the file's.
};

/// Reads XYZ, extended XYZ or LAMMPS data, whichever the content is. The result has from 1 to
/// 2^31 - 1 atoms, finite values, and positive sides if it has a box. Throws `InputError`.
Atoms read_atoms(const std::filesystem::path& path, const AtomOptions& options = {});

/// The atom styles of LAMMPS data that can be read.
std::vector<std::string> atom_style_names();

/// Writes extended XYZ that ASE can read, and whose numbers read back exactly: the species,
/// positions, velocities, box and model. Throws `InputError` if `path` cannot be written, and
/// `Error` if a value is not finite, the arrays do not match or a parameter differs among atoms.
void write_xyz(const std::filesystem::path& path, const Atoms& atoms);

/// `cells`^3 face-centred cubic cells of 4 atoms at rest, with `density` atoms in a unit volume.
/// Throws `InputError` unless `cells` is from 1 to 812 and `density` is positive.
Atoms fcc_lattice(int cells, double density);

}  // namespace scfree::io
