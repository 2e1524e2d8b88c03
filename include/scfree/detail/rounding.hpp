// Finds out whether the compiler rounds each operation of the including file as it is written. No
// macro tells, and a precompiled header can override the file's own options. The functions are
// static, so that each file tries its own copy.
#pragma once

#include <array>

namespace scfree::detail {

/// Its square needs 61 bits,
inline constexpr double probe_factor = 1 + 0x1p-30;
/// and rounds to this.
inline constexpr double probe_square = 1 + 0x1p-29;

/// Also where a function asks for fused instructions that the rest of its file lacks.
#if defined(__x86_64__)
[[gnu::target("fma")]]
#endif
static inline bool
fuses_products() {
  const volatile double factor = probe_factor;
  return factor * factor - probe_square != 0;
}

/// GCC's vectorizer fuses this even under -ffp-contract=off.
[[gnu::noinline]] static inline void subtract_and_add(double* __restrict sums, const double* a,
                                                      const double* b, const double* c) {
  sums[0] = a[0] * b[0] - c[0];
  sums[1] = a[1] * b[1] + c[1];
}

static inline bool fuses_pairs() {
  const volatile double factor = probe_factor;
  const volatile double square = probe_square;
  const std::array<double, 2> a{factor, factor};
  const std::array<double, 2> b{factor, factor};
  const std::array<double, 2> c{square, -square};
  std::array<double, 2> sums{};
  subtract_and_add(sums.data(), a.data(), b.data(), c.data());
  return sums[0] != 0 || sums[1] != 0;
}

static inline bool rearranges() {
  const volatile double three = 3;
  return (three + 0x1p60) - 0x1p60 != 0 || three / 10 != 0.3;
}

static inline bool rounds_as_written() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("fma")) return !rearranges();
#endif
  return !fuses_products() && !fuses_pairs() && !rearranges();
}

}  // namespace scfree::detail
