// The usual cell of a large table is digits, with perhaps a minus and a point. These functions
// agree with those of cell.hpp, and take such a cell without a branch on each character. They read
// `overread` bytes from a cell's start, however short it is, as `RecordReader` allows.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "io/cell.hpp"
#include "io/scaled.hpp"
#include "io/sixteen.hpp"

namespace scfree::io {

inline constexpr int overread = 2 * Sixteen::size;

/// Where a plain cell's digits are.
struct PlainCell {
  int first;  ///< 1 after a minus.
  int point;  ///< The cell's size if it has none.
  int digits;

  static std::optional<PlainCell> of(std::string_view cell) {
    if (cell.size() >= overread) return std::nullopt;
    const auto size = static_cast<int>(cell.size());
    const Sixteen front(cell.data());
    unsigned others = ~front.digits();
    if (size > Sixteen::size) others &= ~(Sixteen(&cell[Sixteen::size]).digits() << Sixteen::size);
    const unsigned minus = front.equal_to('-') & 1;
    others &= ((1U << size) - 1) & ~minus;
    const int point = std::countr_zero(others | 1U << size);
    const int digits = size - static_cast<int>(minus) - (others != 0 ? 1 : 0);
    const bool has_point_alone =
        (others & (others - 1)) == 0 && (others == 0 || cell[point] == '.');
    if (!has_point_alone || digits <= 0) return std::nullopt;
    return PlainCell{static_cast<int>(minus), point, digits};
  }
};

/// The number that `count` digits spell, for a count from 0 to 8.
inline std::uint64_t spelled_by(const char* digits, int count) {
  std::uint64_t word = 0;
  std::memcpy(&word, digits, sizeof word);
  if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
  // In two steps, since a shift by all 64 bits is undefined.
  const int half_shift = 4 * (8 - count);
  word = (word & 0x0f0f0f0f0f0f0f0f) << half_shift << half_shift;
  // Each step joins neighbouring groups of digits, of which the lower is the more significant.
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  return (word * 10'000 + (word >> 32)) & 0xffffffff;
}

inline CellKind classify_padded(std::string_view cell) {
  const std::optional<PlainCell> plain = PlainCell::of(cell);
  if (!plain) return classify(cell);
  return plain->point < std::ssize(cell) ? CellKind::decimal_point : CellKind::whole;
}

template <class T>
T parse_padded(std::string_view cell) {
  static constexpr std::array<std::uint64_t, 9> tens{
      1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  const std::optional<PlainCell> plain =
      cell.size() <= Sixteen::size ? PlainCell::of(cell) : std::nullopt;
  if (!plain) return parse_number<T>(cell);
  const int wholes = plain->point - plain->first;
  const int decimals = plain->digits - wholes;
  if (wholes > 8 || decimals > 8) return parse_number<T>(cell);
  const std::uint64_t digits = spelled_by(cell.data() + plain->first, wholes) * tens[decimals] +
                               spelled_by(cell.data() + plain->point + 1, decimals);
  const std::optional<T> value = scaled<T>(plain->first != 0, digits, decimals);
  return value ? *value : parse_number<T>(cell);
}

}  // namespace scfree::io
