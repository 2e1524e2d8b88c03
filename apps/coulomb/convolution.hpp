// The matrices of a sum of Gaussians between the boxes along one axis.
#pragma once

#include <optional>
#include <vector>

#include "coulomb/gaussian_sum.hpp"
#include "coulomb/tree.hpp"
#include "tensor/factors.hpp"

namespace scfree::coulomb {

/// For one displacement, a matrix for each term at level 0. Every level uses them, since a Gaussian
/// is to a box what one of half its width is to the box's children.
struct AxisOperator {
  /// From a filtered node to a filtered node.
  std::optional<tensor::Factors> whole;
  /// The corner of `whole` from scaling functions to scaling functions.
  std::optional<tensor::Factors> scaling;
  /// `whole` without the wavelets' rows, so of a lower rank. Only with rank reduction.
  std::optional<tensor::Factors> from_scaling;

  /// For each of the 2K functions and each matrix, about the greatest value of what it maps to.
  Values peaks;
  /// The same for `whole` less `scaling`.
  Values detail_peaks;
};

class Convolution {
 public:
  /// For displacements of up to `reach` boxes.
  Convolution(const Space& space, GaussianSum kernel, int reach, bool reducible);

  const GaussianSum& kernel() const { return kernel_; }
  int reach() const { return reach_; }
  /// Where the target is `displacement` boxes above the source.
  const AxisOperator& along(int displacement) const { return axes_[displacement + reach_]; }

 private:
  GaussianSum kernel_;
  int reach_;
  std::vector<AxisOperator> axes_;
};

}  // namespace scfree::coulomb
