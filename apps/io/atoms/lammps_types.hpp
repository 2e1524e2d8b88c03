// What LAMMPS data says of each type of atom.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/atoms/lammps_header.hpp"
#include "io/atoms/particles.hpp"

namespace scfree::io {

/// A file may spell a type as its number or as its label.
class LammpsTypes {
 public:
  /// `header` must outlive this.
  explicit LammpsTypes(const LammpsHeader& header) : header_(&header) {}

  /// The next word of the line, which must be a type.
  std::string_view read_type(LineScanner& scanner) const;

  /// Each reads a line of its section. `style` is the one in the section's comment, or empty.
  void read_label(LineScanner& scanner);
  void read_mass(LineScanner& scanner);
  void read_pair(LineScanner& scanner, std::string_view style, bool has_two_types);

  bool has_labels() const { return !labels_.empty(); }
  /// The same for every spelling of a type: its label if it has one, or else its number.
  std::string name_of(std::string_view type) const;
  /// That of the types called `names` alone. Throws `InputError`, in the name of `file`, if a
  /// section lacks one of them.
  StatedModel model_of(const std::vector<std::string>& names, const InputFile& file) const;

 private:
  struct Mass {
    std::string type;
    double mass;
  };
  struct Pair {
    std::string first;
    std::string second;
    double epsilon;
    double sigma;
    std::optional<double> cutoff;
  };

  const LammpsHeader* header_;
  std::map<std::int64_t, std::string> labels_;
  std::set<std::string> known_labels_;
  std::vector<Mass> masses_;
  std::vector<Pair> pairs_;
  std::string other_forces_;
};

}  // namespace scfree::io
