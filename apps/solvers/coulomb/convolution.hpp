// The matrices of a sum of Gaussians between the boxes along one axis.
#pragma once

#include <optional>
#include <vector>

#include "solvers/coulomb/gaussian_sum.hpp"
#include "solvers/coulomb/tree.hpp"
#include "solvers/tensor/factors.hpp"

namespace scfree::coulomb {

/// For each of the 2K functions and each term, about the greatest value of what it maps to.
struct Peaks {
  Values whole;
  Values detail;  ///< Less the part from scaling functions to scaling functions.
};

/// For each displacement, a matrix for each term at level 0. Every level uses them, since a
/// Gaussian is to a box what one of half its width is to the box's children.
class Convolution {
 public:
  /// For displacements of up to `reach` boxes.
  Convolution(const Space& space, GaussianSum kernel, int reach, bool reducible);

  const GaussianSum& kernel() const { return kernel_; }
  int reach() const { return reach_; }

  /// The matrix of `term`, where the target is `displacement` boxes above the source.
  int factor(int displacement, int term) const {
    return (displacement + reach_) * kernel_.size() + term;
  }
  const Peaks& peaks(int displacement) const { return peaks_[displacement + reach_]; }

  /// From a filtered node to a filtered node.
  const tensor::Factors& whole() const { return *whole_; }
  /// Their corners from scaling functions to scaling functions.
  const tensor::Factors& scaling() const { return *scaling_; }
  /// For a node without wavelets. With rank reduction they lack those rows, and so have lower
  /// ranks.
  const tensor::Factors& from_scaling() const { return from_scaling_ ? *from_scaling_ : *whole_; }

 private:
  GaussianSum kernel_;
  int reach_;
  std::vector<Peaks> peaks_;
  std::optional<tensor::Factors> whole_;
  std::optional<tensor::Factors> scaling_;
  std::optional<tensor::Factors> from_scaling_;
};

}  // namespace scfree::coulomb
