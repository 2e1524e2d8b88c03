// A CPU slot's share of the pass in moments.hpp.
#pragma once

#include <scfree/block_function.hpp>

#include "solvers/tuned/sizes.hpp"

namespace scfree::pca {

/// The totals are a square of this side, with the products of columns i ≤ j in row i, and then a
/// row of the columns' sums. The rest of it is unspecified.
constexpr Index totals_stride(Index width) { return tuned::round_up(width, 16); }

/// The most rows that are summed in the points' own precision.
inline constexpr Index longest_run = 320;

using tuned::Order;

template <class T>
struct CpuTask {
  Order order;
  Range rows;
  Rows<const T> points;
  Rows<const T> frame;
  Sums<T> totals;
};

void add_moments_on_cpu(const CpuTask<float>& task);
void add_moments_on_cpu(const CpuTask<double>& task);

}  // namespace scfree::pca
