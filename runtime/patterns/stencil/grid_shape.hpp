#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "base/range_set.hpp"

namespace scfree::detail {

/// One number for each of three axes. A grid's first axis is z, and its indices are its *layers*.
/// The last axis of two or three is x; axes that it lacks have one cell.
template <class T>
struct Axes {
  T z{};
  T y{};
  T x{};

  static Axes of(std::span<const T> values, T lacking) {
    return {values[0], values.size() == 3 ? values[1] : lacking,
            values.size() > 1 ? values.back() : lacking};
  }
  bool operator==(const Axes&) const = default;
};

struct GridShape {
  int dimensions = 1;
  Axes<Index> extents;

  Index layer_cells() const { return extents.y * extents.x; }
  Range layers() const { return {0, extents.z}; }
  bool operator==(const GridShape&) const = default;
};

/// `range` and `by` more on each side. Without periodic edges, only as far as `extent` goes.
constexpr Range widen(Range range, Index by, Index extent, bool periodic) {
  const Range wide{range.begin - by, range.end + by};
  return periodic ? wide : intersect(wide, {0, extent});
}

/// The index within `extent` that `index` stands for on a periodic axis.
constexpr Index wrap(Index index, Index extent) {
  return index >= 0 && index < extent ? index : (index % extent + extent) % extent;
}

}  // namespace scfree::detail
