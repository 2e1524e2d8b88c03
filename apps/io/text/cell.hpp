#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace scfree::io {

/// What a cell of a text table holds.
enum class CellKind : std::uint8_t {
  empty,
  missing,        ///< NA, NaN, inf and their like, or a number beyond the range of `double`.
  word,           ///< Anything else that is not a number.
  formatted,      ///< A number dressed for people: 1,234.5 or (12) or 12-.
  whole,          ///< A finite number with no decimal mark.
  decimal_point,  ///< A finite number such as 1.5.
  decimal_comma,  ///< A finite number such as 1,5.
};

constexpr bool is_digit(char character) { return character >= '0' && character <= '9'; }

constexpr bool is_number(CellKind kind) { return kind >= CellKind::whole; }
constexpr bool is_absent(CellKind kind) { return kind <= CellKind::missing; }
/// Whether the cell speaks for its column being one of numbers.
constexpr bool looks_numeric(CellKind kind) { return kind >= CellKind::formatted; }

/// Classifies a trimmed cell; much faster than converting it.
CellKind classify(std::string_view cell);

/// The last but two is the no-break space of Latin-1.
inline constexpr std::array<std::string_view, 8> group_separators{",", ".",    "'",      "\u2019",
                                                                  " ", "\xa0", "\u00a0", "\u202f"};

struct Groups {
  std::string_view separator;
  char decimal_mark = '\0';
};

/// Of groups of three digits, with no sign and perhaps a fraction; none if `text` is something
/// else.
std::optional<Groups> groups_of(std::string_view text);

/// Whether the first character after any signs and points is a digit.
bool starts_as_number(std::string_view text);

/// Spreadsheets write #REF! and its like in place of a value, so these start no comment or header.
bool starts_with_spreadsheet_error(std::string_view text);

/// The nearest `T` to a cell that `is_number`: infinite if it overflows, 0 if it underflows.
/// NaN for a cell that is no number. `T` is `float` or `double`.
template <class T>
T parse_number(std::string_view cell);

}  // namespace scfree::io
