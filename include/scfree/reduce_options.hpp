#pragma once

#include <vector>

#include <scfree/range.hpp>

namespace scfree {

/// How `scfree::reduce` runs a loop, where its count does not say all.
struct ReduceOptions {
  /// The elements. It must be set.
  Index count = -1;
  /// In a cluster: each rank has `count` elements of its own, numbered from 0, with its own inputs,
  /// outputs, tables and values. Only the totals are combined.
  bool own_rows = false;
  /// For each parameter, about how often an element reads it as a table or emits to it; with none,
  /// once. A device's local memory goes to those with the most accesses a byte.
  std::vector<double> accesses{};
};

}  // namespace scfree
