#pragma once

#include <algorithm>

#include <scfree/range.hpp>

#include "solvers/tuned/sizes.hpp"

namespace scfree::em {

/// How the pass lays out what it reads and what it sums, for each component.
struct Shape {
  Index components = 0;
  Index width = 0;
  bool full = true;

  /// A device works on this many columns at once; the model's columns fill whole tiles.
  Index tile() const { return std::min<Index>(width, 8); }
  Index padded() const { return tuned::round_up(width, tile()); }

  // A row of the model: the mean; the upper triangular U with U Uᵀ the inverse covariance, or its
  // diagonal; and the logarithm of the weighted density at the mean.
  Index factor_at() const { return padded(); }
  Index peak_at() const { return padded() + padded() * (full ? padded() : 1); }
  Index model_columns() const { return tuned::round_up(peak_at() + 1, 4); }

  // The totals, with d the point less the mean and r its responsibility: Σ r dᵢ dⱼ for i ≤ j in a
  // square, or for i = j in a row; Σ r dᵢ; and Σ r.
  Index sums_at() const { return width * (full ? width : 1); }
  Index weight_at() const { return sums_at() + width; }
  Index totals() const { return weight_at() + 1; }
};

}  // namespace scfree::em
