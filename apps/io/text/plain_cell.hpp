// The usual cell of a large table is digits, with perhaps a minus, a point and an exponent. These
// functions agree with those of notation.hpp, and take such a cell without a branch on each
// character. They read `overread` bytes from a cell's start, however short it is, as `RecordReader`
// allows.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>

#include <fast_float/fast_float.h>

#include "io/text/notation.hpp"
#include "io/text/sixteen.hpp"

namespace scfree::io {

/// The digits at the start of a cell.
struct PlainCell {
  int first;  ///< 1 after a minus.
  int point;  ///< `end` if it has none.
  int end;
  unsigned others;  ///< A bit for each later character that is no digit.

  int wholes() const { return point - first; }
  int decimals() const { return end - point - (point < end ? 1 : 0); }

  [[gnu::always_inline]] static std::optional<PlainCell> of(std::string_view cell) {
    if (cell.size() >= std::size_t{2} * Sixteen::size) return std::nullopt;
    const auto size = static_cast<int>(cell.size());
    const char* const start = cell.data();
    const Sixteen front(start);
    unsigned others = ~front.digits();
    if (size > Sixteen::size) others &= ~(Sixteen(start + Sixteen::size).digits() << Sixteen::size);
    const unsigned minus = front.equal_to('-') & 1;
    others &= ((1U << size) - 1) & ~minus;
    const int point = std::countr_zero(others | 1U << size);
    if (others != 0 && start[point] == '.') others &= others - 1;
    const PlainCell plain{static_cast<int>(minus), point,
                          others == 0 ? size : std::countr_zero(others), others};
    return plain.wholes() + plain.decimals() > 0 ? std::optional(plain) : std::nullopt;
  }

  /// Of a cell at `start` that has nothing else.
  Traits traits(const char* start) const {
    return trait::bare | traits_of_digits({start + first, start + end}, wholes(), decimals(),
                                          point < end ? &trait::point : nullptr);
  }
};

inline Traits traits_of_padded(std::string_view cell) {
  const std::optional<PlainCell> plain = PlainCell::of(cell);
  if (!plain) return traits_of(cell);
  const auto [first, point, end, others] = *plain;
  if (others == 0) return plain->traits(cell.data());
  // As printf writes it, and too short to overflow.
  const bool has_exponent = point < end && std::ssize(cell) == end + 4 && others == 3U << end &&
                            (cell[end] | ' ') == 'e' &&
                            (cell[end + 1] == '+' || cell[end + 1] == '-');
  return has_exponent ? trait::bare | trait::fraction | trait::point.decimal : traits_of(cell);
}

/// Eight characters, the first in the lowest byte.
inline std::uint64_t word_at(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return std::endian::native == std::endian::big ? __builtin_bswap64(word) : word;
}

/// The number that the first `count` digits of `word` spell, for a count from 0 to 8.
inline std::uint64_t spelled_by(std::uint64_t word, int count) {
  // In two steps, since a shift by all 64 bits is undefined.
  const int half_shift = 4 * (8 - count);
  word = (word & 0x0f0f0f0f0f0f0f0f) << half_shift << half_shift;
  // Each step joins neighbouring groups of digits, of which the lower is the more significant.
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  return (word * 10'000 + (word >> 32)) & 0xffffffff;
}

/// Whether `value` lies exactly between two normal floats.
inline bool is_float_tie(double value) {
  constexpr std::uint64_t float_step =
      1 << (std::numeric_limits<double>::digits - std::numeric_limits<float>::digits);
  return std::bit_cast<std::uint64_t>(value) % float_step == float_step / 2;
}

template <class T>
[[gnu::noinline, gnu::flatten]] T parse_any_cell(std::string_view cell, char decimal_mark) {
  const char* const end = cell.data() + cell.size();
  T value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const char* const stop = fast_float::from_chars_advanced(cell.data(), end, value, options).ptr;
  return stop == end && !cell.empty() ? value : parse_cell<T>(cell, decimal_mark);
}

/// Of a cell at `start` that has nothing else, and whose point is the decimal mark. Up to 15 digits
/// and a power of ten are exact as doubles, so one division rounds correctly. That spares a large
/// table a fifth of the time that fast_float alone takes.
template <class T>
T parse_plain_cell(const char* start, const PlainCell& plain) {
  static constexpr std::array<std::int64_t, 9> tens{
      1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  static constexpr std::array<double, 2> signs{1, -1};
  const int wholes = plain.wholes();
  const int decimals = plain.decimals();
  const std::uint64_t front = word_at(start + plain.first);
  std::uint64_t digits = 0;
  if (wholes + decimals <= 8 && wholes < 8) {
    const std::uint64_t after_point = ~std::uint64_t{0} << 8 * wholes;
    digits = spelled_by((front & ~after_point) | (word_at(start + plain.first + 1) & after_point),
                        wholes + decimals);
  } else if (wholes <= 8 && decimals <= 8 && wholes + decimals < 16) {
    digits = spelled_by(front, wholes) * tens[decimals] +
             spelled_by(word_at(start + plain.point + 1), decimals);
  } else {
    return parse_any_cell<T>({start, start + plain.end}, '.');
  }
  const double value = signs[plain.first] * static_cast<double>(static_cast<std::int64_t>(digits)) /
                       static_cast<double>(tens[decimals]);
  // A second rounding, to a float, could go the wrong way.
  if (std::is_same_v<T, float> && is_float_tie(value))
    return parse_any_cell<T>({start, start + plain.end}, '.');
  return static_cast<T>(value);
}

template <class T>
T parse_padded(std::string_view cell, char decimal_mark) {
  const std::optional<PlainCell> plain = decimal_mark == '.' ? PlainCell::of(cell) : std::nullopt;
  return plain && plain->others == 0 ? parse_plain_cell<T>(cell.data(), *plain)
                                     : parse_any_cell<T>(cell, decimal_mark);
}

}  // namespace scfree::io
