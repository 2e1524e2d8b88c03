// The CPU's loop around a function of one edge; cl_kernels/mesh/edge_loop.cl is its twin. Each lane
// is a seat, so increments gather in registers and nothing is scattered.
#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include <scfree/detail/node_loop.hpp>
#include <scfree/detail/vocabulary.hpp>

namespace scfree::detail {

/// One visit by each of a set of seats, whose nodes are the edges' end `End`.
template <class Set, int Arity, int End>
struct Visit {
  /// The nodes at `end`, which is not `End`.
  SCFREE_DETAIL_INLINE const int* nodes_at(int end) const {
    return others + (row * (Arity - 1) + end - (end > End ? 1 : 0)) * slice_seats;
  }
  /// Where a column of the edges' rows lies in an array of `columns`.
  SCFREE_DETAIL_INLINE Index offset(int columns, int column) const {
    return (row * columns + column) * slice_seats + first_seat;
  }

  const int* others;  ///< Of the first seat.
  const int* counts;
  int first_seat;  ///< In the slice.
  Index row;
  int number;  ///< In the lists. Lanes whose count is no greater are idle.
};

/// A set of lanes reads only a strip of each row of a slice, which processors do not foresee.
template <class T>
SCFREE_DETAIL_INLINE void prefetch_row(const T* values, int columns) {
  constexpr Index rows_ahead = 16;
  __builtin_prefetch(values + rows_ahead * columns * slice_seats);
}

/// A cursor that keeps nothing for a seat.
struct Seatless {
  template <class Set>
  SCFREE_DETAIL_INLINE void seat(const Seats<Set>& /*seats*/) const {}
  template <class Set, int Arity, int End>
  SCFREE_DETAIL_INLINE void leave(const Visit<Set, Arity, End>& /*visit*/) const {}
  template <class Set>
  SCFREE_DETAIL_INLINE void unseat(const Seats<Set>& /*seats*/) const {}
};

/// A value or a table.
template <class Parameter, int Columns, int Arity>
class EdgeCursor : public Seatless {
 public:
  explicit EdgeCursor(const Operand& operand) : cursor_(operand) {}
  template <class Set, int End>
  SCFREE_DETAIL_INLINE Parameter enter(const Visit<Set, Arity, End>& visit) const {
    return cursor_.enter({.live = {.list_sizes = visit.counts, .visit = visit.number}});
  }

 private:
  Cursor<Parameter> cursor_;
};

/// Only the visit by an edge's last node emits, so each edge counts once.
template <class Op, class Set, int Columns, int Arity>
class EdgeCursor<Totals<Op, Set>, Columns, Arity> : public Seatless {
 public:
  explicit EdgeCursor(const Operand& operand) : cursor_(operand) {}
  template <int End>
  SCFREE_DETAIL_INLINE Totals<Op, Set> enter(const Visit<Set, Arity, End>& visit) const {
    Totals<Op, Set> totals = cursor_.enter({0, Set::lanes});
    for (int lane = 0; lane < Set::lanes; ++lane) {
      const bool idle = End != Arity - 1 || visit.number >= visit.counts[lane];
      totals.idle |= (idle ? 1U : 0U) << lane;
    }
    totals.silent = End != Arity - 1;
    return totals;
  }

 private:
  Cursor<Totals<Op, Set>> cursor_;
};

/// Each visit has its own copy of the edge's row.
template <OwnRow Parameter, int Columns, int Arity>
class EdgeCursor<Parameter, Columns, Arity> : public Seatless {
  using Traits = RowTraits<Parameter>;
  using T = typename Traits::Value;
  using Set = typename Traits::InstructionSet;

 public:
  explicit EdgeCursor(const Operand& operand)
      : operand_(&operand), values_(static_cast<T*>(operand.values)) {}

  template <int End>
  SCFREE_DETAIL_INLINE Parameter enter([[maybe_unused]] const Visit<Set, Arity, End>& visit) {
    if constexpr (Traits::reads) {
      SCFREE_DETAIL_UNROLL_ROW
      for (int column = 0; column < Columns; ++column) {
        load_lanes(row_[column], values_ + visit.offset(Columns, column));
        prefetch_row(values_ + visit.offset(Columns, column), Columns);
      }
    } else {
      fill_row<Columns>(row_, T{0});
    }
    return Traits::view(row_, Columns, operand_);
  }

  template <int End>
  SCFREE_DETAIL_INLINE void leave([[maybe_unused]] const Visit<Set, Arity, End>& visit) const {
    if constexpr (Traits::writes) {
      SCFREE_DETAIL_UNROLL_ROW
      for (int column = 0; column < Columns; ++column)
        store_lanes(row_[column], values_ + visit.offset(Columns, column));
    }
  }

 private:
  const Operand* operand_;
  T* values_;
  Varying<T, Set> row_[Columns]{};
};

template <class T, class Set, int Columns, int Arity>
class EdgeCursor<EndRows<const T, Set>, Columns, Arity> : public Seatless {
 public:
  explicit EdgeCursor(const Operand& operand)
      : operand_(&operand), values_(static_cast<const T*>(operand.values)) {}

  SCFREE_DETAIL_INLINE void seat(const Seats<Set>& seats) {
    gather_rows<Columns>(own_, values_, seats.nodes);
  }

  template <int End>
  SCFREE_DETAIL_INLINE EndRows<const T, Set> enter(const Visit<Set, Arity, End>& visit) {
    SCFREE_DETAIL_UNROLL_ROW
    for (int end = 0; end < Arity; ++end) {
      if (end != End) gather_rows<Columns>(rows_ + end * Columns, values_, visit.nodes_at(end));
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

/// Collects what a function adds to the seats' own nodes. It has rows for the last `Ends` ends.
template <class T, class Set, int Columns, int Arity, int Ends>
class Increments {
 public:
  explicit Increments(const Operand& operand)
      : operand_(&operand), values_(static_cast<T*>(operand.values)) {}

  SCFREE_DETAIL_INLINE void seat(const Seats<Set>& /*seats*/) { fill_row<Columns>(sums_, T{0}); }

  template <int End>
  SCFREE_DETAIL_INLINE void leave([[maybe_unused]] const Visit<Set, Arity, End>& visit) {
    if constexpr (End >= Arity - Ends) {
      const Held* row = rows_ + (End - (Arity - Ends)) * Columns;
      SCFREE_DETAIL_UNROLL_ROW
      for (int column = 0; column < Columns; ++column) add(sums_[column], row[column], visit);
    }
  }

  SCFREE_DETAIL_INLINE void unseat(const Seats<Set>& seats) const {
    T* values = values_;
    scatter_rows<Columns>(sums_, seats.active, [&seats, values](int lane, int column, T sum) {
      values[Index{seats.nodes[lane]} * Columns + column] += sum;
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
                                       [[maybe_unused]] const Visit<Set, Arity, End>& visit) {
    if constexpr (Set::lanes == 1) {
      sum += more;
    } else {
      using Count = Lanes<IntegerLike<T>, Set>;
      Lanes<int, Set> counts;
      load_lanes(counts, visit.counts);
      sum += choose<Comparison::less>(Count(visit.number), Count(counts), more, Held(0));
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
  SCFREE_DETAIL_INLINE EndRows<T, Set> enter(const Visit<Set, Arity, End>& /*visit*/) {
    return {this->cleared_rows(), Arity, Columns, this->operand()};
  }
};

template <class T, class Set, int Columns, int Arity>
struct EdgeCursor<LastRow<T, Set>, Columns, Arity> : Increments<T, Set, Columns, Arity, 1> {
  using Increments<T, Set, Columns, Arity, 1>::Increments;
  template <int End>
  SCFREE_DETAIL_INLINE LastRow<T, Set> enter(const Visit<Set, Arity, End>& /*visit*/) {
    return {{this->cleared_rows(), Columns, this->operand()}};
  }
};

/// The seats from `first_seat` of a slice visit the edges at which they are the end `End`.
template <class Body, class Set, int Arity, int End, class... Cursors>
SCFREE_DETAIL_INLINE void visit_list(const PartView& part, Index slice, int first_seat,
                                     Cursors&... cursors) {
  if (End < Arity - part.lists) return;
  const Index list = (slice + 1) * part.lists - (Arity - End);
  // A copy, which no store can be taken to change.
  int counts[Set::lanes];
  int longest = 0;
  for (int lane = 0; lane < Set::lanes; ++lane) {
    counts[lane] = part.counts[list * slice_seats + first_seat + lane];
    longest = std::max(longest, counts[lane]);
  }
  Visit<Set, Arity, End> visit{part.others + first_seat, counts, first_seat, part.first_rows[list],
                               0};
  for (; visit.number < longest; ++visit.number, ++visit.row) {
    for (int end = 0; end < Arity - 1; ++end)
      prefetch_row(visit.others + (visit.row * (Arity - 1) + end) * slice_seats, Arity - 1);
    Varying<long, Set> element = 0;
    if (part.numbers != nullptr) load_lanes(element, part.numbers + visit.offset(1, 0));
    Body::call(element, cursors.enter(visit)...);
    (cursors.leave(visit), ...);
  }
}

/// Runs `blocks`, in which the last `sizeof...(Ends)` ends of each edge visit it.
template <class Body, class Set, int Arity, int... Ends, class... Cursors>
SCFREE_DETAIL_INLINE void run_blocks(const PartView part, Range blocks,
                                     std::integer_sequence<int, Ends...> /*ends*/,
                                     Cursors... cursors) {
  constexpr int first_end = Arity - static_cast<int>(sizeof...(Ends));
  for (Index number = blocks.begin; number < blocks.end; ++number) {
    const NodeBlock block = part.blocks[number];
    const int seat_count = block.nodes << block.spread;
    for (int first = 0; first < seat_count; first += Set::lanes) {
      const Seats<Set> seats(block.first_node, first, seat_count - first, block.spread);
      (cursors.seat(seats), ...);
      (visit_list<Body, Set, Arity, first_end + Ends>(part, block.first_slice + first / slice_seats,
                                                      first % slice_seats, cursors...),
       ...);
      (cursors.unseat(seats), ...);
    }
  }
}

}  // namespace scfree::detail
