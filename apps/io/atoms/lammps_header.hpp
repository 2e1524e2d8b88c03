// What stands above the first section of LAMMPS data.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "io/text/line_scanner.hpp"

namespace scfree::io {

/// Each is a keyword of the header and the name of a section.
inline constexpr std::array<std::string_view, 4> lammps_topologies{"bonds", "angles", "dihedrals",
                                                                   "impropers"};

struct LammpsHeader {
  std::int64_t atoms = 0;
  std::int64_t types = max_items;
  std::optional<std::array<double, 3>> box;
  std::string units;                 ///< As `write_data` names them in the title, or empty.
  std::set<std::string> topologies;  ///< Those of which it counts any.

  /// Whether `word` is the number of a type, or could be a label for one.
  bool is_type(std::string_view word) const;
};

/// Leaves `scanner`, which is at the start of `text`, at the name of the first section.
LammpsHeader read_lammps_header(const TextFile& text, LineScanner& scanner);

bool starts_with_number(std::string_view text);
/// The words of `line` in lower case, between single blanks.
std::string plain_words(std::string_view line);
/// The first word of the comment on the scanner's line, in lower case; or empty.
std::string style_in_comment(const LineScanner& scanner);

}  // namespace scfree::io
