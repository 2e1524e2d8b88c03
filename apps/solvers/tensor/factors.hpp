#pragma once

#include <functional>
#include <span>
#include <vector>

#include <scfree/batch.hpp>

#include "solvers/tensor/term.hpp"

namespace scfree::tensor {

/// The square matrices that a transform's terms apply, with approximations of low rank.
class Factors {
 public:
  /// `matrices` has one after another, each row by row. Without `reducible`, every `rank` is 0.
  Factors(int edge, std::span<const double> matrices, bool reducible);
  /// The same with tasks of `batcher`, in which `make(factor, matrix)` fills each matrix of zeros.
  Factors(Batcher& batcher, int edge, int count, bool reducible,
          const std::function<void(int, std::span<double>)>& make);

  int edge() const { return edge_; }
  int count() const { return static_cast<int>(errors_.size()) / (max_rank(edge_) + 1); }
  /// The least rank at which the approximation is within `tolerance` of the matrix, in the spectral
  /// norm, or 0 if the whole matrix is needed.
  int rank(int factor, double tolerance) const;

  const Shared<double>& table() const { return table_; }

 private:
  std::vector<double> blank_table(Index count);
  void finish(std::vector<double>& table, Index factor, bool reducible);

  int edge_;
  std::vector<double> errors_;  // For each matrix, a bound on what each rank from 0 leaves out.
  Shared<double> table_;
};

}  // namespace scfree::tensor
