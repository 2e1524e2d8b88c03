#include "solvers/coulomb/legendre.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace scfree::coulomb {
namespace {

/// With y = 2x − 1, y φ(n) = b(n + 1) φ(n + 1) + b(n) φ(n − 1).
struct Recurrence {
  Recurrence() {
    for (int n = 1; n < max_polynomials; ++n) {
      b[n] = n / std::sqrt(4.0 * n * n - 1);
      inverse[n] = 1 / b[n];
    }
  }

  std::array<double, max_polynomials> b{};
  std::array<double, max_polynomials> inverse{};
};

/// The usual polynomial on [−1, 1], and its slope.
std::pair<double, double> legendre_and_slope(int degree, double y) {
  double lower = 0;
  double value = 1;
  for (int n = 1; n <= degree; ++n)
    lower = std::exchange(value, ((2 * n - 1) * y * value - (n - 1) * lower) / n);
  return {value, degree * (lower - y * value) / (1 - y * y)};
}

}  // namespace

void legendre_values(double x, std::span<double> values) {
  static const Recurrence recurrence;
  const double y = 2 * x - 1;
  double lower = 0;
  double value = values[0] = 1;
  for (std::size_t n = 1; n < values.size(); ++n) {
    values[n] = (y * value - recurrence.b[n - 1] * lower) * recurrence.inverse[n];
    lower = std::exchange(value, values[n]);
  }
}

Quadrature::Quadrature(int count) {
  constexpr int newton_steps = 6;
  for (int i = 0; i < count; ++i) {
    double y = -std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5));
    for (int step = 0; step < newton_steps; ++step) {
      const auto [value, slope] = legendre_and_slope(count, y);
      y -= value / slope;
    }
    const double slope = legendre_and_slope(count, y).second;
    points.push_back((y + 1) / 2);
    weights.push_back(1 / ((1 - y * y) * slope * slope));
  }
}

void GaussianMoments::operator()(double exponent, double centre, std::span<double> moments) const {
  constexpr double widths_above_rounding = 6.3;
  const double radius = widths_above_rounding / std::sqrt(exponent);
  std::array<double, max_polynomials> storage{};
  const std::span values = std::span(storage).first(moments.size());
  std::ranges::fill(moments, 0);
  for (const auto& [from, to] : {std::pair{-radius, 0.0}, {0.0, radius}}) {
    // Offsets from the centre keep their digits however narrow the Gaussian is.
    const double low = std::max(from, -centre);
    const double length = std::min(to, 1 - centre) - low;
    if (length <= 0) continue;
    for (std::size_t i = 0; i < rule_.points.size(); ++i) {
      const double offset = low + length * rule_.points[i];
      const double weight = length * rule_.weights[i] * std::exp(-exponent * offset * offset);
      legendre_values((centre + low) + length * rule_.points[i], values);
      for (std::size_t n = 0; n < values.size(); ++n) moments[n] += weight * values[n];
    }
  }
}

}  // namespace scfree::coulomb
