#include "solvers/coulomb/gaussian_sum.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace scfree::coulomb {

// The trapezoidal rule in ln t for 1/r = 2/√π ∫ exp(−t² r²) dt. Its relative error is at most
// √8 exp(−π² / (2 step)). That gets three quarters of the precision, and the wide end the rest.
GaussianSum::GaussianSum(double precision, double sharpness, double farthest) {
  using std::numbers::ln2, std::numbers::pi;
  const double longest_step = pi * pi / (2 * std::log(4 / precision));
  terms_per_octave = static_cast<int>(std::ceil(ln2 / longest_step));
  const double step = ln2 / terms_per_octave;

  const double widest = std::cbrt(precision / 4) / farthest;
  const int steps = static_cast<int>(std::max(1.0, std::ceil(std::log(sharpness / widest) / step)));
  for (int term = 0; term <= steps; ++term) {
    const double t =
        std::ldexp(widest * std::exp(term % terms_per_octave * step), term / terms_per_octave);
    weights.push_back(2 * std::numbers::inv_sqrtpi * step * t);
    exponents.push_back(t * t);
  }
  // The terms beyond each end are geometric series: of constants, and of point-like integrals.
  weights.front() /= -std::expm1(-step);
  weights.back() /= -std::expm1(-2 * step);
}

}  // namespace scfree::coulomb
