#include "solvers/algebra/symmetric.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include <scfree/error.hpp>

namespace scfree::algebra {
namespace {

// Eigen stores column by column, and so sees the transpose of what the caller does.
using Matrix = Eigen::MatrixXd;

}  // namespace

Spectrum spectrum_of(std::span<const double> matrix, Index side) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(Matrix::Map(matrix.data(), side, side));
  if (solver.info() != Eigen::Success) throw Error("the eigenvalues did not converge");
  Spectrum spectrum{std::vector<double>(side), std::vector<double>(side * side)};
  Eigen::VectorXd::Map(spectrum.values.data(), side) = solver.eigenvalues().reverse();
  Matrix::Map(spectrum.vectors.data(), side, side) = solver.eigenvectors().rowwise().reverse();
  return spectrum;
}

std::optional<std::vector<double>> factor_of_inverse(std::span<const double> matrix, Index side) {
  const Eigen::LLT<Matrix> cholesky(Matrix::Map(matrix.data(), side, side));
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  std::vector<double> factor(side * side);
  auto inverse = Matrix::Map(factor.data(), side, side);
  inverse.setIdentity();
  cholesky.matrixL().solveInPlace(inverse);
  return inverse.allFinite() ? std::optional(std::move(factor)) : std::nullopt;
}

}  // namespace scfree::algebra
