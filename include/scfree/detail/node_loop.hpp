// The CPU's loop around a function of one node.
#pragma once

#include <algorithm>
#include <type_traits>

#include <scfree/detail/accessors.hpp>
#include <scfree/detail/mesh_loop.hpp>
#include <scfree/detail/mesh_rows.hpp>

namespace scfree::detail {

/// The nodes that a set of lanes stands on. Lanes past `active` repeat the last.
template <class Set>
struct EllRows {
  /// Those from `first_ell_row` on, where each node from `first_node` on has 2^`spread`.
  SCFREE_DETAIL_INLINE EllRows(int first_node, int first_ell_row, int ell_rows_left, int spread)
      : active(std::min(Set::lanes, ell_rows_left)) {
    for (int lane = 0; lane < Set::lanes; ++lane)
      nodes[lane] = first_node + ((first_ell_row + std::min(lane, active - 1)) >> spread);
  }

  int active;
  int nodes[Set::lanes];
};

/// A value, a table or a reduction.
template <class Parameter, int Columns>
class NodeCursor {
 public:
  explicit NodeCursor(const Operand& operand) : cursor_(operand) {}
  template <class Set>
  SCFREE_DETAIL_INLINE Parameter enter(const EllRows<Set>& ell_rows) const {
    return cursor_.enter({0, ell_rows.active});
  }
  template <class Set>
  SCFREE_DETAIL_INLINE void leave(const EllRows<Set>& /*ell_rows*/) const {}

 private:
  Cursor<Parameter> cursor_;
};

template <OwnRow Parameter, int Columns>
class NodeCursor<Parameter, Columns> {
  using Traits = RowTraits<Parameter>;
  using T = typename Traits::Value;
  using Set = typename Traits::InstructionSet;

 public:
  explicit NodeCursor(const Operand& operand)
      : operand_(&operand), values_(static_cast<T*>(operand.values)) {}

  SCFREE_DETAIL_INLINE Parameter enter(const EllRows<Set>& ell_rows) {
    if constexpr (Traits::reads) {
      gather_rows<Columns>(row_, values_, ell_rows.nodes);
    } else {
      fill_row<Columns>(row_, T{0});
    }
    return Traits::view(row_, Columns, operand_);
  }

  SCFREE_DETAIL_INLINE void leave([[maybe_unused]] const EllRows<Set>& ell_rows) const {
    if constexpr (Traits::writes) {
      T* rows = values_ + Index{ell_rows.nodes[0]} * Columns;
      scatter_rows<Columns>(row_, ell_rows.active, [rows](int lane, int column, T value) {
        rows[lane * Columns + column] = value;
      });
    }
  }

 private:
  const Operand* operand_;
  T* values_;
  Varying<T, Set> row_[Columns]{};
};

template <class Body, class Set, class... Cursors>
SCFREE_DETAIL_INLINE void run_nodes(const PartView& part, Range task, Cursors... cursors) {
  const Index* numbers = part.numbers;
  for (Index first = task.begin; first < task.end; first += Set::lanes) {
    const EllRows<Set> ell_rows(static_cast<int>(first), 0, static_cast<int>(task.end - first), 0);
    Varying<long, Set> element = 0;
    if (numbers != nullptr) gather_rows<1>(&element, numbers, ell_rows.nodes);
    Body::call(element, cursors.enter(ell_rows)...);
    (cursors.leave(ell_rows), ...);
  }
}

}  // namespace scfree::detail
