// The fields of an edge list or a vertex list, and the titles and header above them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/irregular/line_scanner.hpp"

namespace scfree::io {

/// Which fields of a line are the ends of its edge.
struct EdgeColumns {
  int from = 0;
  int to = 1;
  std::optional<char> separator;  ///< Each line shows its own, unless a header needs it fixed.
  std::string guess{};            ///< What a header left open, and how that was decided.
};

constexpr bool is_punctuation(char letter) { return letter == ',' || letter == ';'; }

/// Removes the first field of `line`, and returns it without its quotes.
std::string_view take_field(std::string_view& line, char separator);

/// Spreadsheets write an empty row as its separators.
bool is_empty_row(std::string_view line);

/// Moves past any titles, and past the line below them if it is a header: names, and no number.
/// Adds to `notes` what it passes over that could have been data.
EdgeColumns read_list_header(LineScanner& scanner, std::vector<std::string>& notes);

}  // namespace scfree::io
