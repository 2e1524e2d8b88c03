// The orthonormal Legendre polynomials on [0, 1], and integrals of them.
#pragma once

#include <span>
#include <vector>

namespace scfree::coulomb {

inline constexpr int max_polynomials = 64;

/// Fills `values` with the polynomials at `x`, from degree 0.
void legendre_values(double x, std::span<double> values);

/// Gauss's rule on [0, 1].
struct Quadrature {
  explicit Quadrature(int count);

  std::vector<double> points;
  std::vector<double> weights;
};

/// Integrates polynomials against a Gaussian. The points follow the Gaussian, so it may be narrow.
class GaussianMoments {
 public:
  explicit GaussianMoments(int polynomials) : rule_(polynomials / 2 + points_for_a_flank) {}

  /// Fills `moments` with ∫ φ(x) exp(−exponent (x − centre)²) dx over [0, 1], from degree 0.
  void operator()(double exponent, double centre, std::span<double> moments) const;

 private:
  static constexpr int points_for_a_flank = 24;

  Quadrature rule_;
};

}  // namespace scfree::coulomb
