// Sums without rounding, whose order therefore does not matter; cl_kernels/common/exact_totals.cl
// has the same layout.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace scfree::detail {

/// A sum of `T` values as two long integers, one for each sign, which count the least positive `T`.
/// They have room for 2^64 of the greatest.
template <class T>
struct ExactSum {
  using Limits = std::numeric_limits<T>;
  static constexpr int word_count = sizeof(T) == 4 ? 6 : 35;
  /// Of the lowest bit.
  static constexpr int min_exponent = Limits::min_exponent - Limits::digits;
  /// In the last word. A NaN counts as an infinity of each sign.
  static constexpr std::uint64_t infinite = std::uint64_t{1} << 32;

  /// `value` is a `T`, or a sum of them.
  template <class Value>
  [[gnu::always_inline]] void add(Value value) {
    using Bits = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;
    constexpr int fraction_bits = std::numeric_limits<Value>::digits - 1;
    constexpr int special = 2 * std::numeric_limits<Value>::max_exponent - 1;
    const auto bits = std::bit_cast<Bits>(value);
    const int exponent = static_cast<int>(bits >> fraction_bits) & special;
    const int sign = static_cast<int>(bits >> (8 * sizeof bits - 1));
    std::uint64_t digits = bits & ((Bits{1} << fraction_bits) - 1);
    if (exponent == special) [[unlikely]] {
      sides[sign].back() |= infinite;
      sides[1 - sign].back() |= digits != 0 ? infinite : 0;
      return;
    }
    digits |= std::uint64_t{exponent != 0} << fraction_bits;
    int place = std::max(exponent, 1) - 1 + ExactSum<Value>::min_exponent - min_exponent;
    if (place < 0) {
      digits >>= std::min(-place, 63);
      place = 0;
    }
    add_digits(&sides[sign][place / 64], digits, place % 64);
  }

  /// Lowest word first: the positive values, then the negative.
  std::array<std::array<std::uint64_t, word_count>, 2> sides{};

 private:
  [[gnu::always_inline]] static void add_digits(std::uint64_t* word, std::uint64_t digits,
                                                int shift) {
    const bool carry = __builtin_add_overflow(word[0], digits << shift, &word[0]);
    const std::uint64_t high = (digits >> 1 >> (63 - shift)) + (carry ? 1 : 0);
    if (__builtin_add_overflow(word[1], high, &word[1])) [[unlikely]] {
      for (word += 2; ++*word == 0;) ++word;
    }
  }
};

}  // namespace scfree::detail
