#pragma once

#include <string_view>

#include "io/atoms/lammps_header.hpp"

namespace scfree::io {

/// An atom's line is: id, [molecule], type, [charge], x, y, z, and maybe three image flags.
struct AtomStyle {
  std::string_view name;
  bool has_molecule;
  bool has_charge;

  int columns() const { return 5 + has_molecule + has_charge; }
  bool fits(int count) const { return count == columns() || count == columns() + 3; }
};

/// The style of the Atoms section whose name `scanner` is at: the one `given`, or else that of its
/// comment, or else the only one that fits its lines.
AtomStyle find_atom_style(const LineScanner& scanner, const LammpsHeader& header,
                          std::string_view given);

}  // namespace scfree::io
