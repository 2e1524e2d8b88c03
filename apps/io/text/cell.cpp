#include "io/text/cell.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>

#include <fast_float/fast_float.h>

namespace scfree::io {
namespace {

constexpr std::string_view typographic_minus = "\u2212";

/// Inlined, a constant prefix takes no call of `memcmp`.
[[gnu::always_inline]] inline bool skip(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size() || std::memcmp(text.data(), prefix.data(), prefix.size()) != 0)
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::size_t skip_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  text.remove_prefix(count);
  return count;
}

/// Returns whether the sign, if any, is a minus.
inline bool skip_sign(std::string_view& text) {
  if (text.empty()) return false;
  if (skip(text, typographic_minus)) return true;
  // Signs follow no pattern that a processor could predict, so they take no branch.
  const bool plus = text.front() == '+';
  const bool minus = text.front() == '-';
  text.remove_prefix(plus + minus);
  return minus;
}

bool is_exponent_letter(char letter) {
  return letter == 'e' || letter == 'E' || letter == 'd' || letter == 'D';
}

/// Fortran drops the letter before an exponent of three digits, as in 0.125-300. The digits that
/// its formats always give tell this from a range such as 0.5-100.
bool is_bare_exponent(std::size_t whole_digits, std::size_t fraction_digits,
                      std::string_view rest) {
  if (whole_digits > 1 || fraction_digits < 3 || rest.size() != 4) return false;
  return (rest[0] == '+' || rest[0] == '-') && rest[1] != '0';
}

/// The kind of a plain number; `word` for everything else.
CellKind classify_number(std::string_view cell) {
  std::string_view rest = cell;
  skip_sign(rest);
  const std::size_t whole_digits = skip_digits(rest);
  const CellKind kind = skip(rest, ".")   ? CellKind::decimal_point
                        : skip(rest, ",") ? CellKind::decimal_comma
                                          : CellKind::whole;
  const std::size_t fraction_digits = skip_digits(rest);
  if (whole_digits + fraction_digits == 0) return CellKind::word;
  // "1," is a number and a separator, not a decimal comma.
  if (kind == CellKind::decimal_comma && fraction_digits == 0) return CellKind::word;

  std::size_t exponent_digits = 0;
  if (!rest.empty()) {
    if (is_exponent_letter(rest.front())) {
      rest.remove_prefix(1);
    } else if (!is_bare_exponent(whole_digits, fraction_digits, rest)) {
      return CellKind::word;
    }
    skip_sign(rest);
    exponent_digits = skip_digits(rest);
    if (exponent_digits == 0) return CellKind::word;
  }
  if (!rest.empty()) return CellKind::word;

  const bool may_overflow = exponent_digits > 2 || whole_digits > 200;
  return may_overflow && std::isinf(parse_number<double>(cell)) ? CellKind::missing : kind;
}

bool is_missing_marker(std::string_view cell) {
  // "Na" is sodium, so NA alone is matched by case.
  if (cell == "NA" || cell == "\\N" || cell == "na" || cell == "?" || cell == "-" || cell == ".")
    return true;
  constexpr std::string_view markers[] = {"nan",  "inf",  "infinity", "n/a",      "#n/a",
                                          "<na>", "null", "none",     "nan(ind)", "\u221e"};
  skip_sign(cell);
  const auto same_letter = [](char letter, char lower) {
    return letter == lower || (letter >= 'A' && letter <= 'Z' && letter + ('a' - 'A') == lower);
  };
  return std::any_of(std::begin(markers), std::end(markers), [&](std::string_view marker) {
    return std::equal(cell.begin(), cell.end(), marker.begin(), marker.end(), same_letter);
  });
}

bool is_formatted(std::string_view cell) {
  if (cell.starts_with('(') && cell.ends_with(')')) {
    return is_number(classify_number(cell.substr(1, cell.size() - 2)));
  }
  if (cell.ends_with('-')) return is_number(classify_number(cell.substr(0, cell.size() - 1)));
  skip_sign(cell);
  return groups_of(cell).has_value();
}

/// Parses a number as C writes it, also where `T` cannot hold it.
template <class T>
T parse_plain(std::string_view text) {
  const char* const end = text.data() + text.size();
  T value = 0;
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  return stop == end && error != std::errc::invalid_argument ? value
                                                             : std::numeric_limits<T>::quiet_NaN();
}

/// Writes `cell` to `plain` as C would, and returns the text, which is at most 1 longer.
std::string_view respell(std::string_view cell, char* plain) {
  char* end = plain;
  while (!cell.empty()) {
    const bool follows_digit = end != plain && is_digit(end[-1]);
    if (follows_digit && cell.size() == 4 && (cell[0] == '+' || cell[0] == '-')) *end++ = 'e';
    if (skip_sign(cell)) *end++ = '-';
    if (cell.empty()) break;
    const char character = cell.front();
    *end++ = character == ',' ? '.' : is_exponent_letter(character) ? 'e' : character;
    cell.remove_prefix(1);
  }
  return {plain, end};
}

}  // namespace

std::optional<Groups> groups_of(std::string_view text) {
  const bool has_leading_zero = text.starts_with('0');
  const std::size_t leading = skip_digits(text);
  if (has_leading_zero || leading < 1 || leading > 3) return std::nullopt;
  const auto* const separator = std::ranges::find_if(group_separators, [&](std::string_view one) {
    return text.starts_with(one.front()) && text.starts_with(one);
  });
  if (separator == group_separators.end()) return std::nullopt;
  while (skip(text, *separator)) {
    if (skip_digits(text) != 3) return std::nullopt;
  }
  const char mark = skip(text, ".") ? '.' : skip(text, ",") ? ',' : '\0';
  if ((mark != '\0' && skip_digits(text) == 0) || !text.empty()) return std::nullopt;
  return Groups{*separator, mark};
}

CellKind classify(std::string_view cell) {
  if (cell.empty()) return CellKind::empty;
  if (const CellKind kind = classify_number(cell); kind != CellKind::word) return kind;
  if (is_missing_marker(cell)) return CellKind::missing;
  return is_formatted(cell) ? CellKind::formatted : CellKind::word;
}

bool starts_as_number(std::string_view text) {
  const std::size_t first = text.find_first_not_of("+-.");
  return first != text.npos && is_digit(text[first]);
}

bool starts_with_spreadsheet_error(std::string_view text) {
  constexpr std::string_view errors[] = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NAME?", "#NUM!",   "#NULL!"};
  return std::any_of(std::begin(errors), std::end(errors),
                     [&](std::string_view error) { return text.starts_with(error); });
}

template <class T>
T parse_number(std::string_view cell) {
  if (const T value = parse_plain<T>(cell); !std::isnan(value)) return value;
  std::array<char, 64> buffer;
  if (cell.size() < buffer.size()) return parse_plain<T>(respell(cell, buffer.data()));
  std::string long_buffer(cell.size() + 1, '\0');
  return parse_plain<T>(respell(cell, long_buffer.data()));
}

template float parse_number(std::string_view);
template double parse_number(std::string_view);

}  // namespace scfree::io
