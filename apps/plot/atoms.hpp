// The pictures of molecular dynamics: where the atoms are, and how their energies go.
#pragma once

#include <array>
#include <span>
#include <string>

namespace scfree::plot {

struct AtomPicture {
  std::string title;
  std::string subtitle;
  std::array<double, 3> box{};
  std::span<const double> positions;  ///< Three for each atom; they may lie outside the box.
  double diameter = 1;
};

/// An SVG document: the atoms, wrapped into the box, seen from above and coloured by z. Of more
/// than 5,000 it shows the highest, and says so.
std::string draw_atoms(const AtomPicture& picture);

/// The energies are those of one atom.
struct EnergySample {
  double time = 0;
  double kinetic = 0;
  double potential = 0;
};

struct EnergyPicture {
  std::string title;
  std::string subtitle;
  std::span<const EnergySample> samples;  ///< Finite, and in order of time.
};

/// An SVG document: a line each for the kinetic, the potential and the total energy.
std::string draw_energies(const EnergyPicture& picture);

}  // namespace scfree::plot
