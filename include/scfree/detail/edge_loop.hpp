// The CPU's loop around a function of one edge; cl_kernels/mesh/edge_loop.cl is its twin. Each lane
// is an ELL row, so increments gather in registers and nothing is scattered.
#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include <scfree/detail/node_loop.hpp>
#include <scfree/detail/vocabulary.hpp>

namespace scfree::detail {

/// One entry of each of a set of ELL rows, whose nodes are the edges' end `End`.
template <class Set, int Arity, int End>
struct Entry {
  /// The nodes at `end`, which is not `End`.
  SCFREE_DETAIL_INLINE const int* nodes_at(int end) const {
    return others + (diagonal * (Arity - 1) + end - (end > End ? 1 : 0)) * slice_height;
  }
  /// Where a column of the edges' rows lies in an array of `columns`.
  SCFREE_DETAIL_INLINE Index offset(int columns, int column) const {
    return (diagonal * columns + column) * slice_height + first_ell_row;
  }

  const int* others;  ///< Of the first ELL row.
  const int* counts;
  int first_ell_row;  ///< In the slice.
  Index diagonal;
  int number;  ///< In the lists. Lanes whose count is no greater are idle.
};

/// A set of lanes reads only a strip of each diagonal of a slice, which processors do not foresee.
template <class T>
SCFREE_DETAIL_INLINE void prefetch_diagonal(const T* values, int columns) {
  constexpr Index diagonals_ahead = 16;
  __builtin_prefetch(values + diagonals_ahead * columns * slice_height);
}

/// A cursor that keeps nothing for an ELL row.
struct StatelessCursor {
  template <class Set>
  SCFREE_DETAIL_INLINE void begin_rows(const EllRows<Set>& /*ell_rows*/) const {}
  template <class Set, int Arity, int End>
  SCFREE_DETAIL_INLINE void leave(const Entry<Set, Arity, End>& /*entry*/) const {}
  template <class Set>
  SCFREE_DETAIL_INLINE void end_rows(const EllRows<Set>& /*ell_rows*/) const {}
};

/// A value or a table.
template <class Parameter, int Columns, int Arity>
class EdgeCursor : public StatelessCursor {
 public:
  explicit EdgeCursor(const Operand& operand) : cursor_(operand) {}
  template <class Set, int End>
  SCFREE_DETAIL_INLINE Parameter enter(const Entry<Set, Arity, End>& entry) const {
    return cursor_.enter({.live = {.list_sizes = entry.counts, .entry = entry.number}});
  }

 private:
  Cursor<Parameter> cursor_;
};

/// Only the entry of an edge's last node emits, so each edge counts once.
template <class Op, class Set, int Columns, int Arity>
class EdgeCursor<Totals<Op, Set>, Columns, Arity> : public StatelessCursor {
 public:
  explicit EdgeCursor(const Operand& operand) : cursor_(operand) {}
  template <int End>
  SCFREE_DETAIL_INLINE Totals<Op, Set> enter(const Entry<Set, Arity, End>& entry) const {
    Totals<Op, Set> totals = cursor_.enter({0, Set::lanes});
    for (int lane = 0; lane < Set::lanes; ++lane) {
      const bool idle = End != Arity - 1 || entry.number >= entry.counts[lane];
      totals.idle |= (idle ? 1U : 0U) << lane;
    }
    totals.silent = End != Arity - 1;
    return totals;
  }

 private:
  Cursor<Totals<Op, Set>> cursor_;
};

/// Each entry has its own copy of the edge's row.
template <OwnRow Parameter, int Columns, int Arity>
class EdgeCursor<Parameter, Columns, Arity> : public StatelessCursor {
  using Traits = RowTraits<Parameter>;
  using T = typename Traits::Value;
  using Set = typename Traits::InstructionSet;

 public:
  explicit EdgeCursor(const Operand& operand)
      : operand_(&operand), values_(static_cast<T*>(operand.values)) {}

  template <int End>
  SCFREE_DETAIL_INLINE Parameter enter([[maybe_unused]] const Entry<Set, Arity, End>& entry) {
    if constexpr (Traits::reads) {
      SCFREE_DETAIL_UNROLL_ROW
      for (int column = 0; column < Columns; ++column) {
        load_lanes(row_[column], values_ + entry.offset(Columns, column));
        prefetch_diagonal(values_ + entry.offset(Columns, column), Columns);
      }
    } else {
      fill_row<Columns>(row_, T{0});
    }
    return Traits::view(row_, Columns, operand_);
  }

  template <int End>
  SCFREE_DETAIL_INLINE void leave([[maybe_unused]] const Entry<Set, Arity, End>& entry) const {
    if constexpr (Traits::writes) {
      SCFREE_DETAIL_UNROLL_ROW
      for (int column = 0; column < Columns; ++column)
        store_lanes(row_[column], values_ + entry.offset(Columns, column));
    }
  }

 private:
  const Operand* operand_;
  T* values_;
  Varying<T, Set> row_[Columns]{};
};

template <class T, class Set, int Columns, int Arity>
class EdgeCursor<EndRows<const T, Set>, Columns, Arity> : public StatelessCursor {
 public:
  explicit EdgeCursor(const Operand& operand)
      : operand_(&operand), values_(static_cast<const T*>(operand.values)) {}

  SCFREE_DETAIL_INLINE void begin_rows(const EllRows<Set>& ell_rows) {
    gather_rows<Columns>(own_, values_, ell_rows.nodes);
  }

  template <int End>
  SCFREE_DETAIL_INLINE EndRows<const T, Set> enter(const Entry<Set, Arity, End>& entry) {
    SCFREE_DETAIL_UNROLL_ROW
    for (int end = 0; end < Arity; ++end) {
      if (end != End) gather_rows<Columns>(rows_ + end * Columns, values_, entry.nodes_at(end));
    }
    SCFREE_DETAIL_UNROLL_ROW
    for (int column = 0; column < Columns; ++column) rows_[End * Columns + column] = own_[column];
    return {rows_, Arity, Columns, operand_};
  }

 private:
  const Operand* operand_;
  const T* values_;
  Varying<T, Set> own_[Columns]{};
  Varying<T, Set> rows_[Arity * Columns]{};
};

/// Collects what a function adds to the ELL rows' own nodes. It has rows for the last `Ends` ends.
template <class T, class Set, int Columns, int Arity, int Ends>
class Increments {
 public:
  explicit Increments(const Operand& operand)
      : operand_(&operand), values_(static_cast<T*>(operand.values)) {}

  SCFREE_DETAIL_INLINE void begin_rows(const EllRows<Set>& /*ell_rows*/) {
    fill_row<Columns>(sums_, T{0});
  }

  template <int End>
  SCFREE_DETAIL_INLINE void leave([[maybe_unused]] const Entry<Set, Arity, End>& entry) {
    if constexpr (End >= Arity - Ends) {
      const Held* row = rows_ + (End - (Arity - Ends)) * Columns;
      SCFREE_DETAIL_UNROLL_ROW
      for (int column = 0; column < Columns; ++column) add(sums_[column], row[column], entry);
    }
  }

  SCFREE_DETAIL_INLINE void end_rows(const EllRows<Set>& ell_rows) const {
    T* values = values_;
    scatter_rows<Columns>(sums_, ell_rows.active, [&ell_rows, values](int lane, int column, T sum) {
      values[Index{ell_rows.nodes[lane]} * Columns + column] += sum;
    });
  }

 protected:
  using Held = Varying<T, Set>;

  SCFREE_DETAIL_INLINE Held* cleared_rows() {
    // Adding to -0, unlike adding to 0, changes no value, and so costs nothing.
    fill_row<Ends * Columns>(rows_, static_cast<T>(-0.0));
    return rows_;
  }
  SCFREE_DETAIL_INLINE const Operand* operand() const { return operand_; }

 private:
  template <int End>
  SCFREE_DETAIL_INLINE static void add(Held& sum, const Held& more,
                                       [[maybe_unused]] const Entry<Set, Arity, End>& entry) {
    if constexpr (Set::lanes == 1) {
      sum += more;
    } else {
      using Count = Lanes<IntegerLike<T>, Set>;
      Lanes<int, Set> counts;
      load_lanes(counts, entry.counts);
      sum += choose<Comparison::less>(Count(entry.number), Count(counts), more, Held(0));
    }
  }

  const Operand* operand_;
  T* values_;
  Held sums_[Columns]{};
  Held rows_[Ends * Columns]{};
};

template <class T, class Set, int Columns, int Arity>
struct EdgeCursor<EndRows<T, Set>, Columns, Arity> : Increments<T, Set, Columns, Arity, Arity> {
  using Increments<T, Set, Columns, Arity, Arity>::Increments;
  template <int End>
  SCFREE_DETAIL_INLINE EndRows<T, Set> enter(const Entry<Set, Arity, End>& /*entry*/) {
    return {this->cleared_rows(), Arity, Columns, this->operand()};
  }
};

template <class T, class Set, int Columns, int Arity>
struct EdgeCursor<LastRow<T, Set>, Columns, Arity> : Increments<T, Set, Columns, Arity, 1> {
  using Increments<T, Set, Columns, Arity, 1>::Increments;
  template <int End>
  SCFREE_DETAIL_INLINE LastRow<T, Set> enter(const Entry<Set, Arity, End>& /*entry*/) {
    return {{this->cleared_rows(), Columns, this->operand()}};
  }
};

/// The ELL rows from `first_ell_row` of a slice run the edges at which they are the end `End`.
template <class Body, class Set, int Arity, int End, class... Cursors>
SCFREE_DETAIL_INLINE void run_list(const PartView& part, Index slice, int first_ell_row,
                                   Cursors&... cursors) {
  if (End < Arity - part.lists) return;
  const Index list = (slice + 1) * part.lists - (Arity - End);
  // A copy, which no store can be taken to change.
  int counts[Set::lanes];
  int longest = 0;
  for (int lane = 0; lane < Set::lanes; ++lane) {
    counts[lane] = part.counts[list * slice_height + first_ell_row + lane];
    longest = std::max(longest, counts[lane]);
  }
  Entry<Set, Arity, End> entry{part.others + first_ell_row, counts, first_ell_row,
                               part.first_diagonals[list], 0};
  for (; entry.number < longest; ++entry.number, ++entry.diagonal) {
    for (int end = 0; end < Arity - 1; ++end)
      prefetch_diagonal(entry.others + (entry.diagonal * (Arity - 1) + end) * slice_height,
                        Arity - 1);
    Varying<long, Set> element = 0;
    if (part.numbers != nullptr) load_lanes(element, part.numbers + entry.offset(1, 0));
    Body::call(element, cursors.enter(entry)...);
    (cursors.leave(entry), ...);
  }
}

/// Runs `blocks`, in which the last `sizeof...(Ends)` ends of each edge run it.
template <class Body, class Set, int Arity, int... Ends, class... Cursors>
SCFREE_DETAIL_INLINE void run_blocks(const PartView part, Range blocks,
                                     std::integer_sequence<int, Ends...> /*ends*/,
                                     Cursors... cursors) {
  constexpr int first_end = Arity - static_cast<int>(sizeof...(Ends));
  for (Index number = blocks.begin; number < blocks.end; ++number) {
    const NodeBlock block = part.blocks[number];
    const int ell_row_count = block.nodes << block.spread;
    for (int first = 0; first < ell_row_count; first += Set::lanes) {
      const EllRows<Set> ell_rows(block.first_node, first, ell_row_count - first, block.spread);
      (cursors.begin_rows(ell_rows), ...);
      (run_list<Body, Set, Arity, first_end + Ends>(part, block.first_slice + first / slice_height,
                                                    first % slice_height, cursors...),
       ...);
      (cursors.end_rows(ell_rows), ...);
    }
  }
}

}  // namespace scfree::detail
