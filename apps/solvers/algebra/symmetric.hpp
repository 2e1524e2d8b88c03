// Dense algebra on symmetric matrices, stored whole and row by row. Eigen takes long to compile, so
// it stays behind this.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::algebra {

struct Spectrum {
  std::vector<double> values;   ///< Descending.
  std::vector<double> vectors;  ///< A row for each value, of length 1.
};

/// Throws `Error` if the iteration does not converge.
Spectrum spectrum_of(std::span<const double> matrix, Index side);

/// The upper triangular U for which U Uᵀ is the inverse of `matrix`, if that is positive definite.
std::optional<std::vector<double>> factor_of_inverse(std::span<const double> matrix, Index side);

}  // namespace scfree::algebra
