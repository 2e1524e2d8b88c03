#pragma once

#include <vector>

#include <scfree/range.hpp>

namespace scfree {

/// How `scfree::reduce` runs a loop, where its count does not say all.
struct ReduceOptions {
  Index count = 0;
  /// In a cluster: each rank has `count` elements of its own, numbered from 0, with its own inputs,
  /// outputs, tables and values. Only the totals are combined.
  bool own_rows = false;
  /// By parameter, about how often an element reads a table or emits to a reduction; 1 for those
  /// left out. A device's local memory goes to those with the most accesses a byte.
  std::vector<double> accesses{};
};

}  // namespace scfree
