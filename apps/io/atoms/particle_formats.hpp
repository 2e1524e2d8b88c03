#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "io/atoms/particles.hpp"
#include "io/text/line_scanner.hpp"

namespace scfree::io {

Atoms read_xyz(const TextFile& text, int frame);
Atoms read_lammps_data(const TextFile& text, std::string_view atom_style);

/// Numbers the names of species in the order in which they first come.
class SpeciesNumbers {
 public:
  /// `text` must outlive this.
  explicit SpeciesNumbers(const TextFile& text) : text_(&text) {}

  /// Fails at the scanner's line if `name` does not decode.
  int number_of(std::string_view name, const LineScanner& scanner);
  int count() const { return static_cast<int>(numbers_.size()); }

 private:
  const TextFile* text_;
  std::map<std::string, int, std::less<>> numbers_;
};

/// The sides of a cell whose three edge vectors are `edges`. Fails at the scanner's line unless
/// they point along x, y and z.
std::array<double, 3> box_of(const std::array<double, 9>& edges, const LineScanner& scanner);

/// A number of the model, and its names in extended XYZ: as a key of the comment, and as a column.
struct XyzParameter {
  Stated StatedModel::*value;
  std::string_view key;
  std::string_view column;
};

/// Other programs mean other things by the keys `sigma` and `cutoff`.
inline constexpr XyzParameter xyz_parameters[] = {{&StatedModel::epsilon, "lj_epsilon", "epsilon"},
                                                  {&StatedModel::sigma, "lj_sigma", "sigma"},
                                                  {&StatedModel::mass, "lj_mass", "masses"},
                                                  {&StatedModel::cutoff, "lj_cutoff", ""}};
inline constexpr std::string_view xyz_units_key = "lj_units";

}  // namespace scfree::io
