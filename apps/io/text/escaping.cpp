#include "io/text/escaping.hpp"

#include <algorithm>

#include "io/text/cell.hpp"

namespace scfree::io {

/// A formula behind apostrophes counts too, so that one more always marks an escape.
bool needs_apostrophe(std::string_view text) {
  const std::string_view rest = text.substr(std::min(text.find_first_not_of('\''), text.size()));
  return rest.find_first_of("=+-@\t\r") == 0 && !is_number(classify(rest));
}

std::string to_cell(std::string_view text) {
  std::string cell = needs_apostrophe(text) ? "'" : "";
  const bool is_plain = !text.empty() && text.find_first_of(",;|\t\"\r\n") == text.npos &&
                        text.front() != ' ' && text.back() != ' ' && text.front() != '#' &&
                        text.front() != '%';
  if (is_plain) return cell.append(text);
  for (const char character : text) cell.append(character == '"' ? 2 : 1, character);
  return '"' + cell + '"';
}

std::string from_cell(std::string_view cell) {
  if (cell.starts_with('\'') && needs_apostrophe(cell)) cell.remove_prefix(1);
  std::string text;
  for (std::size_t i = 0; i < cell.size(); i += cell.substr(i, 2) == "\"\"" ? 2 : 1)
    text += cell[i];
  return text;
}

}  // namespace scfree::io
