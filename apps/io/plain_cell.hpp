// The usual cell of a large table is digits, with perhaps a minus and a point. These functions
// agree with those of notation.hpp, and are quicker on such a cell.
#pragma once

#include <bit>
#include <string_view>

#include <fast_float/fast_float.h>

#include "io/notation.hpp"
#include "io/sixteen.hpp"

namespace scfree::io {

/// Reads `overread` bytes from the cell's start, however short it is, as `RecordReader` allows.
inline Traits traits_of_padded(std::string_view cell) {
  if (cell.size() >= overread) return traits_of(cell);
  const auto size = static_cast<int>(cell.size());
  const Sixteen front(cell.data());
  unsigned others = ~front.digits();
  if (size > Sixteen::size) others &= ~(Sixteen(&cell[Sixteen::size]).digits() << Sixteen::size);
  const int minus = static_cast<int>(front.equal_to('-') & 1);
  others &= ((1U << size) - 1) & ~static_cast<unsigned>(minus);
  const int point = std::countr_zero(others | 1U << size);
  const bool has_point_alone = (others & (others - 1)) == 0 && (others == 0 || cell[point] == '.');
  if (!has_point_alone || size - minus - (others != 0 ? 1 : 0) <= 0) return traits_of(cell);
  return trait::bare | traits_of_digits({cell.data() + minus, cell.data() + size}, point - minus,
                                        size - point - 1, others != 0 ? &trait::point : nullptr);
}

template <class T>
[[gnu::flatten]] T parse_plain_cell(std::string_view cell, char decimal_mark) {
  const char* const end = cell.data() + cell.size();
  T value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const char* const stop = fast_float::from_chars_advanced(cell.data(), end, value, options).ptr;
  return stop == end && !cell.empty() ? value : parse_cell<T>(cell, decimal_mark);
}

}  // namespace scfree::io
