#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::io {

struct Atoms {
  std::vector<double> positions;   ///< Three for each atom; they may lie outside the box.
  std::vector<double> velocities;  ///< Three for each atom, or empty.
  std::vector<std::string> species_names;
  std::vector<int> species;                  ///< For each atom, an index into `species_names`.
  std::optional<std::array<double, 3>> box;  ///< The lengths of its sides.
  /// What the file says that a periodic run of like atoms of mass 1 ignores, as "FILE: text".
  std::vector<std::string> notes;

  Index count() const { return std::ssize(positions) / 3; }
};

/// Reads XYZ, extended XYZ or LAMMPS data, whichever the content is. The result has from 1 to
/// 2^31 - 1 atoms, finite values, and positive sides if it has a box. Throws `InputError`.
Atoms read_atoms(const std::filesystem::path& path);

/// Writes extended XYZ whose numbers read back exactly. Throws `InputError` if `path` cannot be
/// written, and `Error` if a value is not finite or the arrays do not match.
void write_xyz(const std::filesystem::path& path, const Atoms& atoms);

/// `cells`^3 face-centred cubic cells of 4 atoms at rest, with `density` atoms in a unit volume.
/// Throws `InputError` unless `cells` is from 1 to 812 and `density` is positive.
Atoms fcc_lattice(int cells, double density);

}  // namespace scfree::io
