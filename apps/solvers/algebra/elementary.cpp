#include "solvers/algebra/elementary.hpp"

#include <cmath>
#include <numbers>

#include <scfree/function.hpp>

namespace scfree::algebra {
namespace {

SCFREE_HELPER(Real, library_log, (Real x), { return log(x); });

/// 1 − x²/(n (n + 1)) + x⁴/(n (n + 1) (n + 2) (n + 3)) − …, for |x| up to π/4.
double alternating_series(double x, int n) {
  constexpr int terms = 9;
  double sum = 1;
  for (int k = n + 2 * (terms - 1); k >= n; k -= 2) sum = 1 - x * x / (k * (k + 1)) * sum;
  return sum;
}

}  // namespace

double logarithm(double x) { return library_log(x); }

Direction direction_at(double turns) {
  // Both reductions are exact.
  const double quarters = 4 * (turns - std::rint(turns));
  const double quadrant = std::rint(quarters);
  const double angle = (quarters - quadrant) * (std::numbers::pi / 2);
  const double cosine = alternating_series(angle, 1);
  const double sine = angle * alternating_series(angle, 2);
  if (quadrant == 0) return {cosine, sine};
  if (quadrant == 1) return {-sine, cosine};
  if (quadrant == -1) return {sine, -cosine};
  return {-cosine, -sine};
}

}  // namespace scfree::algebra
