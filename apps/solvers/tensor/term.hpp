// What the transform's kernels read. transform.cl has the same layouts.
#pragma once

#include <scfree/function.hpp>
#include <scfree/range.hpp>

namespace scfree::tensor {

inline constexpr int max_dimensions = 4;

/// `weight` times the task's tensor number `tensor`, multiplied along each axis by the matrix that
/// `factors` names. A rank from 1 to `max_rank` replaces an axis's matrix by its approximation of
/// that rank, and 0 keeps it whole. A list of terms ends before the first weight of 0.
///
/// A `corner` other than 0 moves half of each axis to the front, and puts zeros behind it. The bits
/// of `corner - 1` choose the upper halves, with the lowest bit for the last axis. Both halves of
/// an odd edge have its middle.
SCFREE_STRUCT(Term, {
  double weight;
  short tensor;
  short corner;
  unsigned char ranks[4];
  int factors[4];
});

/// Tensors have `edge` values along each of 3 or 4 axes, of which the last is contiguous.
struct Shape {
  int dimensions = 3;
  int edge = 1;
  int max_terms = 1;
  /// Whether a worker may ignore the ranks. A GPU's matrix units are quicker with whole matrices.
  bool ranks_are_optional = false;

  Index size() const { return Index{edge} * edge * edge * (dimensions == 4 ? edge : 1); }
};

/// Beyond this rank two thin matrices cost about as much as the whole one.
constexpr int max_rank(int edge) { return edge < 400 ? 3 * edge / 5 : 240; }

/// A matrix h maps s to r(i) = Σ s(j) h(j, i). Its row in a table has h, then U of `edge` ×
/// `max_rank`, then V of `max_rank` × `edge`, each row by row. The first r columns of U times the
/// first r rows of V approximate h.
constexpr Index factor_columns(int edge) { return Index{edge} * (edge + 2 * max_rank(edge)); }

}  // namespace scfree::tensor
