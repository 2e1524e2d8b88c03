// Which displacements and terms matter for a source, and at which ranks.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "solvers/coulomb/convolution.hpp"
#include "solvers/tensor/term.hpp"

namespace scfree::coulomb {

/// The greatest displacement at which a source can add `tolerance` to the detail of a potential, or
/// −1 if there is none. The source has the norm `norm`, in a box of `width`.
int reach_of(double norm, double width, int order, double tolerance);

/// Estimates the greatest value that each term adds to the potential in a target. It takes the
/// source for a product over the axes, of the norms of its slices.
class Screen {
 public:
  /// How terms name the source.
  struct Source {
    short tensor = 0;
    short corner = 0;
  };

  /// `source` is a filtered node or a block, at `level`. Targets are at most `reach` away.
  Screen(const Space& space, const Convolution& convolution, Index level,
         std::span<const double> source, int reach);

  /// What the source's wavelets add to a target, over all terms.
  double from_wavelets(const Displacement& by) const;

  /// Appends the terms that add more than `tolerance`, with whole matrices. Returns them.
  std::span<tensor::Term> list_terms(const Displacement& by, double tolerance, Source source,
                                     std::vector<tensor::Term>& terms) const;
  /// Gives `terms` the least ranks of `factors` that change each by less than `tolerance`.
  void reduce(std::span<tensor::Term> terms, const Displacement& by, const tensor::Factors& factors,
              double tolerance) const;

 private:
  /// For each matrix, the peak of what it makes of the source along an axis.
  struct AxisPeaks {
    const double* whole;
    const double* detail;    ///< Less what goes from scaling functions to scaling functions.
    const double* wavelets;  ///< Of the source's wavelets alone.
  };

  Index start_of(int axis, int displacement) const {
    return (Index{axis} * (2 * reach_ + 1) + displacement + reach_) * 3 * count_;
  }
  std::array<AxisPeaks, 3> peaks(const Displacement& by) const;

  const Convolution* convolution_;
  int order_;
  bool is_root_;
  int reach_;
  Index count_ = 0;   // The matrices that this level uses.
  double scale_ = 0;  // From a weight times peaks to a value.
  Values weights_;
  Values peaks_;
};

}  // namespace scfree::coulomb
