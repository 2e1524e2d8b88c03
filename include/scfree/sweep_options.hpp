#pragma once

#include <optional>

#include <scfree/range.hpp>

namespace scfree {

/// What happens within a stencil's radius of a grid's edges.
enum class Boundary {
  fixed,     ///< Those cells keep their values, and the function is not called for them.
  clamp,     ///< A cell beyond the edge has the value of the nearest one within.
  periodic,  ///< Each axis wraps round.
};

/// How `scfree::sweep` applies a stencil.
struct SweepOptions {
  /// How many times each cell is updated.
  Index steps = 1;
  /// How far, along each axis, the function may read. Default: as far as it does.
  std::optional<int> radius{};
  /// The same for every axis.
  Boundary boundary = Boundary::fixed;
};

}  // namespace scfree
