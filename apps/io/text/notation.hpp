// How the cells of a table write their numbers: with which marks, separators and units.
#pragma once

#include <cstdint>
#include <string_view>

#include "io/text/cell.hpp"

namespace scfree::io {

/// A set of the bits below. A column's is the union of its cells'.
using Traits = std::uint32_t;

namespace trait {

inline constexpr Traits empty = 1U << 0;
inline constexpr Traits missing = 1U << 1;
inline constexpr Traits word = 1U << 2;
inline constexpr Traits unreadable = 1U << 3;  ///< A number such as (12), 12- or 3 kg.
inline constexpr Traits beyond_ascii = 1U << 4;

inline constexpr Traits whole = 1U << 5;       ///< Digits alone, other than 0.
inline constexpr Traits long_whole = 1U << 6;  ///< More than three of them.
inline constexpr Traits grouped = 1U << 7;     ///< It certainly has thousands separators.
inline constexpr Traits round = 1U << 8;       ///< A doubtful mark, and a last digit of 0.

inline constexpr Traits fraction = 1U << 15;  ///< It may be no integer, unlike 7 and 7.0.

/// What a cell shows of the point or the comma.
struct Mark {
  char symbol;
  Traits decimal;    ///< As in 1.5.
  Traits doubtful;   ///< As in 1.234.
  Traits thousands;  ///< As in 1.234.567.
};
inline constexpr Mark point{'.', 1U << 9, 1U << 10, 1U << 11};
inline constexpr Mark comma{',', 1U << 12, 1U << 13, 1U << 14};

// Each number has one unit. The bits above these are those of currencies.
inline constexpr Traits bare = 1U << 16;
inline constexpr Traits truth = 1U << 17;
inline constexpr Traits percent = 1U << 18;

inline constexpr Traits any_unit = ~(bare - 1);
inline constexpr Traits absent = empty | missing;

}  // namespace trait

/// Of a trimmed cell.
Traits traits_of(std::string_view cell);

/// Of `digits` with perhaps one `mark`, which `wholes` of them precede and `decimals` follow.
inline Traits traits_of_digits(std::string_view digits, int wholes, int decimals,
                               const trait::Mark* mark) {
  if (mark == nullptr) return wholes > 3 ? trait::long_whole : digits == "0" ? 0 : trait::whole;
  if (decimals != 3 || wholes < 1 || wholes > 3 || digits.front() == '0')
    return mark->decimal |
           (decimals <= 2 && digits.ends_with(std::string_view("00", decimals)) ? 0
                                                                                : trait::fraction);
  return trait::fraction | mark->doubtful | (digits.back() == '0' ? trait::round : 0);
}

/// As `classify`, but whatever `parse_cell` reads looks numeric.
CellKind classify_in_table(std::string_view cell);

/// The nearest `T` to a cell that has a unit, and no mark that contradicts `decimal_mark`. True is
/// 1, and 12% is 0.12. It is infinite if it overflows, and NaN for a cell that is no number.
template <class T>
T parse_cell(std::string_view cell, char decimal_mark);

}  // namespace scfree::io
