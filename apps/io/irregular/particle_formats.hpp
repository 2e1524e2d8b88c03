#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "io/irregular/line_scanner.hpp"
#include "io/irregular/particles.hpp"

namespace scfree::io {

Atoms read_xyz(const TextFile& text);
Atoms read_lammps_data(const TextFile& text);

/// Numbers the names of species in the order in which they first come.
class SpeciesNumbers {
 public:
  /// The index of `name` in the `species_names` of `atoms`, to which it is added if it is new.
  int number_of(std::string_view name, Atoms& atoms);

 private:
  std::map<std::string, int, std::less<>> numbers_;
};

/// The sides of a cell whose three edge vectors are `edges`. Fails at the scanner's line unless
/// they point along x, y and z.
std::array<double, 3> box_of(const std::array<double, 9>& edges, const LineScanner& scanner);

constexpr std::string_view mass_note = "masses other than 1 are ignored; every atom has mass 1";

}  // namespace scfree::io
