// Counter-based random numbers, as helpers for functions. Each is a pure function of a seed, an
// element and the number of a draw, so a result does not depend on who computes it, or when.
// scfree.hpp leaves this header out, since it declares names for the whole translation unit.
#pragma once

#include <scfree/function.hpp>

// NOLINTBEGIN(cert-dcl59-cpp, google-build-namespaces): declarations are each unit's own.

/// The first or the second 64 bits of Philox4x32-10, by Salmon, Moraes, Dror and Shaw.
SCFREE_HELPER(ULong, random_philox, (ULong key, ULong low, ULong high, int part), {
  const ulong mask = 0xffffffffUL;
  ULong a = low & mask;
  ULong b = low >> 32;
  ULong c = high & mask;
  ULong d = high >> 32;
  for (ulong done = 0; done < 10; ++done) {
    const ULong first = a * 0xd2511f53UL;
    const ULong second = c * 0xcd9e8d57UL;
    a = ((second >> 32) ^ b ^ (key + done * 0x9e3779b9UL)) & mask;
    b = second & mask;
    c = ((first >> 32) ^ d ^ ((key >> 32) + done * 0xbb67ae85UL)) & mask;
    d = first & mask;
  }
  if (part == 0) return a | (b << 32);
  return c | (d << 32);
});

/// Box and Muller's transform of `u`, from 2^-63 to 1, and `v`, from 0 to 1. It has its own series,
/// since `log` and `sin` differ by worker.
SCFREE_HELPER(Real, random_box_muller, (Real u, Real v), {
  const int terms = sizeof(real) == 4 ? 6 : 11;
  // u = m 2^-halvings, with m from the root of a half to that of 2.
  Real m = u;
  Real halvings = 0;
  for (int bits = 32; bits > 0; bits /= 2) {
    const real factor = (real)(1UL << bits);
    const Real larger = m * factor;
    halvings += select(larger < (real)1.4142135623730951, (real)bits, (real)0);
    m = select(larger < (real)1.4142135623730951, larger, m);
  }
  const Real s = (m - 1) / (m + 1);
  const Real angle = (real)3.141592653589793 * (v - (real)0.5);
  Real atanh_series = 0;
  Real sine_series = 1;
  for (int n = terms; n > 0; --n) {
    atanh_series = 1 / (real)(2 * n - 1) + s * s * atanh_series;
    sine_series = 1 - angle * angle * (1 / (real)(2 * n * (2 * n + 1))) * sine_series;
  }
  return sqrt(halvings * (real)1.3862943611198906 - 4 * s * atanh_series) * angle * sine_series;
});

SCFREE_HELPER(ULong, random_bits, (ULong seed, ULong index, ULong draw),
              { return random_philox(seed, index, draw, 0); });

/// From 0 to below 1.
SCFREE_HELPER(Float, random_uniform, (ULong seed, ULong index, ULong draw),
              { return (Float)(Int)(random_bits(seed, index, draw) >> 40) * 0x1p-24F; });
SCFREE_HELPER(Double, random_uniform64, (ULong seed, ULong index, ULong draw),
              { return (Double)(Long)(random_bits(seed, index, draw) >> 11) * 0x1p-53; });

/// With mean 0 and variance 1.
SCFREE_HELPER(Float, random_normal, (ULong seed, ULong index, ULong draw), {
  const ULong bits = random_bits(seed, index, draw);
  return random_box_muller(((Float)(Int)(bits >> 33) + 0.5F) * 0x1p-31F,
                           ((Float)(Int)(bits & 0x7fffffUL) + 0.5F) * 0x1p-23F);
});
SCFREE_HELPER(Double, random_normal64, (ULong seed, ULong index, ULong draw), {
  return random_box_muller(
      ((Double)(Long)(random_bits(seed, index, draw) >> 2) + 0.5) * 0x1p-62,
      ((Double)(Long)(random_philox(seed, index, draw, 1) >> 12) + 0.5) * 0x1p-52);
});

// NOLINTEND(cert-dcl59-cpp, google-build-namespaces)
