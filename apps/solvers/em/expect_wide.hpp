// The pass for diagonal covariances and few points of very many columns. It takes a point at a
// time, since a block of 256 would be mostly padding, and far larger than any cache.
#pragma once

#include "solvers/em/expect.hpp"

namespace scfree::em {

inline bool is_few_and_wide(Shape shape, Index rows) {
  return !shape.full && shape.width >= 1024 && shape.width > 64 * rows;
}

/// Adds to the totals and the log-likelihood of `expected`, unless `labels` has a column to fill.
template <class T>
void expect_wide(Runtime& runtime, const Array<T>& points, const Array<T>& model, bool hard,
                 Array<int>& labels, Expectation& expected);

}  // namespace scfree::em
