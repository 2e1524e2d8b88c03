#pragma once

#include <concepts>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <scfree/detail/untyped_grid.hpp>
#include <scfree/range.hpp>
#include <scfree/runtime.hpp>

namespace scfree {

namespace detail {
struct GridAccess;
}

/// A `T` for each cell of a box of 1 to 3 dimensions, for `scfree::sweep`. Extents are given
/// slowest axis first, and cells are numbered in that order, as in C and NumPy. Each rank has only
/// a slab of the cells, which stay on whichever device updated them last.
template <class T>
class Grid {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                "a grid holds numbers of 32 or 64 bits");

 public:
  /// Fills `values` with `some_cells`. It is called from several threads at once, and must not use
  /// the runtime or its grids.
  using Reader = std::function<void(Range some_cells, std::span<T> values)>;

  /// Zeros, or what `reader` gives at once for this rank's cells. Collective.
  Grid(Runtime& runtime, const std::vector<Index>& extents, const Reader& reader = {})
      : untyped_(runtime, extents, sizeof(T), untyped(reader)) {}

  /// A copy of `values`, one for each cell. Collective: every rank passes them all.
  template <std::convertible_to<std::span<const T>> Values>
  Grid(Runtime& runtime, const std::vector<Index>& extents, const Values& values)
      : Grid(runtime, extents) {
    untyped_.check_fills(std::ssize(values));
    assign(values);
  }

  /// The cells along each axis, slowest first.
  const std::vector<Index>& extents() const { return untyped_.extents(); }
  /// Of all ranks together.
  Index cells() const { return untyped_.cells(); }

  /// A copy of the current values, from whichever ranks have them. Collective.
  std::vector<T> gather() const { return gather({0, cells()}); }
  /// The same of some cells, which every rank asks for and gets.
  std::vector<T> gather(Range some_cells) const {
    std::vector<T> values;
    untyped_.gather(some_cells, [&] {
      values.resize(static_cast<std::size_t>(some_cells.size()));
      return static_cast<void*>(values.data());
    });
    return values;
  }

  /// Sets the cells from `first_cell` on. Collective: every rank passes the same values.
  void assign(std::span<const T> values, Index first_cell = 0) {
    untyped_.assign(first_cell, values.data(), std::ssize(values));
  }

 private:
  friend struct detail::GridAccess;

  static detail::RowReader untyped(const Reader& reader) {
    if (!reader) return {};
    return [&reader](Range some_cells, void* values) {
      reader(some_cells, std::span(static_cast<T*>(values), some_cells.size()));
    };
  }

  detail::UntypedGrid untyped_;
};

}  // namespace scfree
