#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

namespace scfree::io {

/// Only an exponent of all ones carries into the sign bit when 1 is added to it. The loop has no
/// comparison and no early exit, so it compiles to vector instructions on every target.
template <class T>
[[gnu::always_inline]] inline bool all_finite(std::span<T> values) {
  using Bits = std::conditional_t<sizeof(T) == sizeof(float), std::uint32_t, std::uint64_t>;
  constexpr auto exponent_mask = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
  constexpr auto exponent_one = std::bit_cast<Bits>(std::numeric_limits<T>::min());
  Bits sums = 0;
#pragma GCC unroll 4
  for (const T value : values) sums |= (std::bit_cast<Bits>(value) & exponent_mask) + exponent_one;
  return !std::signbit(std::bit_cast<T>(sums));
}

#if defined(__x86_64__)
template <class T>
[[gnu::target("avx2")]] bool all_finite_avx2(std::span<T> values) {
  return all_finite(values);
}
#endif

/// `all_finite` in wider registers, if the processor has them.
template <class T>
bool all_finite_wide(std::span<T> values) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) return all_finite_avx2(values);
#endif
  return all_finite(values);
}

}  // namespace scfree::io
