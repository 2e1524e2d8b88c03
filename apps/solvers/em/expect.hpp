// The pass that every iteration makes. It finds each point's responsibilities, in log space, and at
// once adds them to the sums from which the next mixture follows, so none is ever stored.
#pragma once

#include <span>
#include <vector>

#include "solvers/em/em.hpp"
#include "solvers/em/shape.hpp"

namespace scfree::em {

struct Expectation {
  Shape shape;
  /// The means as the pass rounded them. Sums about these lose nothing far from the origin.
  std::vector<double> origins;
  std::vector<double> totals;
  double log_likelihood = 0;
};

template <class T>
Expectation expect(Runtime& runtime, const Array<T>& points, const Mixture& mixture);

/// As if each point belonged wholly to its nearest centre. The log-likelihood means nothing.
template <class T>
Expectation expect_clusters(Runtime& runtime, const Array<T>& points, std::span<const T> centres,
                            Covariance covariance);

}  // namespace scfree::em
