#pragma once

#include <span>
#include <vector>

#include <scfree/shared.hpp>

#include "tensor/term.hpp"

namespace scfree::tensor {

/// The square matrices that a transform's terms apply along one axis, with approximations of low
/// rank. Norms here are bounds on the spectral norm.
class Factors {
 public:
  /// `matrices` has one after another, each row by row. Without `reducible`, every `rank` is 0.
  Factors(int edge, std::span<const double> matrices, bool reducible);

  int edge() const { return edge_; }
  int count() const { return static_cast<int>(errors_.size()) / (most_rank(edge_) + 1); }
  double norm(int factor) const { return errors_of(factor).front(); }
  /// The least rank at which the approximation is within `tolerance` of the matrix, or 0 if the
  /// whole matrix is needed.
  int rank(int factor, double tolerance) const;

  const Shared<double>& table() const { return table_; }

 private:
  std::span<const double> errors_of(int factor) const {
    const std::size_t ranks = most_rank(edge_) + 1;
    return std::span(errors_).subspan(factor * ranks, ranks);
  }

  int edge_;
  std::vector<double> errors_;  // For each matrix, the norm of what each rank from 0 leaves out.
  Shared<double> table_;
};

}  // namespace scfree::tensor
