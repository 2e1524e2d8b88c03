// A CPU slot's share of the pass in expect.hpp.
#pragma once

#include <scfree/block_function.hpp>

#include "solvers/em/shape.hpp"

#include "solvers/tuned/sizes.hpp"

namespace scfree::em {

/// A responsibility with a lower logarithm counts as 0, which keeps slow subnormals out of the
/// sums.
inline constexpr int negligible = -60;

/// Of any vector.
inline constexpr Index max_lanes = 16;

using tuned::Order;

/// The operands of the block function in expect.cpp.
template <class T>
struct CpuTask {
  Shape shape;
  Order order;
  Range rows;
  Rows<const T> points;
  Rows<const T> model;
  int hard;          ///< Whether the most probable component takes all of a point.
  Rows<int> labels;  ///< If it has a column, it is all that the task computes.
  Sums<T> totals;
  Sums<T> log_likelihood;
};

void expect_on_cpu(const CpuTask<float>& task);
void expect_on_cpu(const CpuTask<double>& task);

}  // namespace scfree::em
