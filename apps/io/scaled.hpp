#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

namespace scfree::io {

/// Whole numbers and powers of ten of up to this many digits are exact as doubles.
inline constexpr int most_exact_digits = 15;

/// Whether `value` lies exactly between two normal floats.
inline bool is_float_tie(double value) {
  constexpr std::uint64_t float_step =
      1 << (std::numeric_limits<double>::digits - std::numeric_limits<float>::digits);
  return std::bit_cast<std::uint64_t>(value) % float_step == float_step / 2;
}

/// The nearest `T` to `digits` over 10 to the power `decimals`, where both are exact, so that one
/// division rounds correctly. Nothing if a second rounding, to a float, could go the wrong way.
template <class T>
std::optional<T> scaled(bool minus, std::uint64_t digits, std::size_t decimals) {
  static constexpr std::array<double, most_exact_digits + 1> scales{
      1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  static constexpr std::array<double, 2> signs{1, -1};
  const double value =
      signs[minus] * static_cast<double>(static_cast<std::int64_t>(digits)) / scales[decimals];
  if (std::is_same_v<T, float> && is_float_tie(value)) return std::nullopt;
  return static_cast<T>(value);
}

}  // namespace scfree::io
