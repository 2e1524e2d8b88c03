#pragma once

#include <vector>

namespace scfree::coulomb {

/// 1/r as Σ weight exp(−exponent r²), from the widest Gaussian to the narrowest.
struct GaussianSum {
  /// Has a relative error within `precision` from r = 5 / `sharpness` to `farthest`. Nearer than
  /// that it levels off, but keeps the integral of 1/r over space.
  GaussianSum(double precision, double sharpness, double farthest);

  int size() const { return static_cast<int>(weights.size()); }

  /// This many terms further on, a Gaussian is exactly half as wide.
  int terms_per_octave = 0;
  std::vector<double> weights;
  std::vector<double> exponents;
};

}  // namespace scfree::coulomb
