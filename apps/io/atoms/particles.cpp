#include "io/atoms/particles.hpp"

#include <cmath>

#include <scfree/error.hpp>

#include "io/atoms/particle_formats.hpp"
#include "io/file/compression.hpp"
#include "io/undecoded.hpp"

namespace scfree::io {
namespace {

/// A cell made from its angles has cos 90° off its diagonal, which rounding leaves short of 0.
constexpr double max_tilt = 1e-12;
constexpr int max_fcc_cells = 812;

}  // namespace

int SpeciesNumbers::number_of(std::string_view name, const LineScanner& scanner) {
  if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
  if (!text_->decodes(name)) scanner.fail("{}", undecoded("species", name));
  return numbers_.emplace(name, count()).first->second;
}

std::array<double, 3> box_of(const std::array<double, 9>& edges, const LineScanner& scanner) {
  const std::array sides{edges[0], edges[4], edges[8]};
  for (int at = 0; at < 9; ++at) {
    if (at % 4 != 0 && std::abs(edges[at]) > max_tilt * std::abs(sides[at / 3])) {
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

Atoms read_atoms(const std::filesystem::path& path, const AtomOptions& options) {
  const TextFile text =
      decode_text(open_unpacked(path), options.encoding, "convert it to XYZ or LAMMPS data");
  LineScanner scanner(text);
  scanner.next_line();
  if (scanner.rest().starts_with("ITEM:")) {
    scanner.fail("this is a LAMMPS dump, not a data file; save the atoms with write_data");
  }
  if (to_integer(scanner.rest())) {
    if (!options.atom_style.empty())
      text.file.fail("this is XYZ, not LAMMPS data; drop --atom-style");
    return read_xyz(text, options.frame);
  }
  Atoms atoms = read_lammps_data(text, options.atom_style);
  if (options.frame > 1) text.file.fail("LAMMPS data has only one frame; drop --frame");
  return atoms;
}

Atoms fcc_lattice(int cells, double density) {
  if (cells < 1 || cells > max_fcc_cells) {
    throw InputError(
        fmt::format("an fcc lattice has from 1 to {} cells a side, not {}", max_fcc_cells, cells));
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
