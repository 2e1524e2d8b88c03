#include "io/text/notation.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>

#include "io/file/unicode.hpp"

namespace scfree::io {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

int take_leading_digits(std::string_view& text) {
  const std::size_t count = std::ranges::find_if_not(text, is_digit) - text.begin();
  text.remove_prefix(count);
  return static_cast<int>(std::min<std::size_t>(count, std::numeric_limits<int>::max()));
}

std::optional<bool> truth_of(std::string_view cell) {
  if (cell == "True" || cell == "TRUE" || cell == "true") return true;
  if (cell == "False" || cell == "FALSE" || cell == "false") return false;
  return std::nullopt;
}

/// A cell, split as a spreadsheet puts it together.
struct Amount {
  explicit Amount(std::string_view cell) : magnitude(cell) {
    constexpr std::array<std::string_view, 6> units{"%", "$", "€", "£", "¥", "₹"};
    const bool is_signed = take_sign();
    const auto is_plain = [](unsigned char end) { return end > '%' && end <= '~'; };
    if (magnitude.empty() || (is_plain(magnitude.front()) && is_plain(magnitude.back()))) return;
    for (std::size_t i = 0; i < units.size() && unit == trait::bare; ++i) {
      if (take_prefix(magnitude, units.at(i)) || take_suffix(magnitude, units.at(i)))
        unit = trait::percent << i;
    }
    if (unit == trait::bare) return;
    for (const std::string_view blank : {" ", "\u00a0", "\u202f"}) {
      if (take_prefix(magnitude, blank) || take_suffix(magnitude, blank)) break;
    }
    if (!is_signed) take_sign();
  }

  bool take_sign() {
    is_negative = take_prefix(magnitude, "-") || take_prefix(magnitude, "\u2212");
    return is_negative || take_prefix(magnitude, "+");
  }

  std::string_view magnitude;
  bool is_negative = false;
  Traits unit = trait::bare;
};

const trait::Mark* take_mark(std::string_view& text) {
  return take_prefix(text, ".") ? &trait::point : take_prefix(text, ",") ? &trait::comma : nullptr;
}

Traits traits_of_groups(const Groups& groups) {
  Traits traits = trait::grouped | trait::fraction;
  for (const trait::Mark& mark : {trait::point, trait::comma}) {
    if (groups.decimal_mark == mark.symbol) traits |= mark.decimal;
    if (groups.separator.front() == mark.symbol) traits |= mark.thousands;
  }
  return traits;
}

/// None if it is no number.
std::optional<Traits> traits_of_magnitude(std::string_view magnitude) {
  if (magnitude.empty() ||
      !(is_digit(magnitude.front()) || magnitude.front() == '.' || magnitude.front() == ','))
    return std::nullopt;
  if (!is_number(classify(magnitude))) {
    const std::optional<Groups> groups = groups_of(magnitude);
    return groups ? std::optional(traits_of_groups(*groups)) : std::nullopt;
  }
  std::string_view rest = magnitude;
  const int wholes = take_leading_digits(rest);
  const trait::Mark* const mark = take_mark(rest);
  const int decimals = take_leading_digits(rest);
  if (rest.empty()) return traits_of_digits(magnitude, wholes, decimals, mark);
  return trait::fraction | (mark != nullptr ? mark->decimal : 0);  // It has an exponent.
}

/// Whether it is a number with a short unit after a blank, or with a symbol in another encoding.
bool is_quantity(std::string_view cell) {
  constexpr std::size_t longest_unit = 3;
  const auto is_numeric = [](std::string_view text) {
    return traits_of_magnitude(Amount(text).magnitude).has_value();
  };
  const auto is_stray = [](std::string_view end) {
    return static_cast<unsigned char>(end.front()) > '~' &&
           take_character(end).bytes == replacement_character;
  };
  if (const std::size_t blank = cell.rfind(' '); blank != cell.npos) {
    const std::string_view unit = cell.substr(blank + 1);
    return unit.size() <= longest_unit && std::ranges::none_of(unit, is_digit) &&
           is_numeric(cell.substr(0, blank));
  }
  return (is_stray(cell) && is_numeric(cell.substr(1))) ||
         (is_stray(cell.substr(cell.size() - 1)) && is_numeric(cell.substr(0, cell.size() - 1)));
}

}  // namespace

Traits traits_of(std::string_view cell) {
  if (cell.empty()) return trait::empty;
  const CellKind kind = classify(cell);
  if (kind == CellKind::missing) return trait::missing;
  if (const Amount amount(cell); kind != CellKind::word || amount.unit != trait::bare) {
    if (const std::optional<Traits> digits = traits_of_magnitude(amount.magnitude))
      return *digits | amount.unit;
  }
  if (truth_of(cell)) return trait::truth;
  const bool is_ascii =
      std::ranges::all_of(cell, [](char byte) { return byte >= ' ' && byte <= '~'; });
  return (kind == CellKind::formatted || is_quantity(cell) ? trait::unreadable : trait::word) |
         (is_ascii ? 0 : trait::beyond_ascii);
}

CellKind classify_in_table(std::string_view cell) {
  const CellKind kind = classify(cell);
  return kind == CellKind::word && (traits_of(cell) & trait::any_unit) != 0 ? CellKind::formatted
                                                                            : kind;
}

template <class T>
T parse_cell(std::string_view cell, char decimal_mark) {
  if (const std::optional<bool> truth = truth_of(cell)) return *truth ? 1 : 0;
  const Amount amount(cell);
  std::string plain = amount.is_negative ? "-" : "";
  for (std::string_view rest = amount.magnitude; !rest.empty();) {
    const auto take_it = [&](std::string_view separator) { return take_prefix(rest, separator); };
    if (rest.front() != decimal_mark && std::ranges::any_of(group_separators, take_it)) continue;
    plain += rest.front();
    rest.remove_prefix(1);
  }
  if (amount.unit != trait::percent) return parse_number<T>(plain);
  // As an exponent the division costs no second rounding.
  const bool has_exponent = plain.find_first_not_of("0123456789.,", 1) != plain.npos;
  return has_exponent ? parse_number<T>(plain) / 100 : parse_number<T>(plain + "e-2");
}

template float parse_cell(std::string_view, char);
template double parse_cell(std::string_view, char);

}  // namespace scfree::io
