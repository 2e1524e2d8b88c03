// Moves the rows of a mesh's arrays between memory and lanes.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include <scfree/detail/lanes.hpp>
#include <scfree/range.hpp>

// Rows stay in registers only if every loop over their columns unrolls.
#define SCFREE_DETAIL_UNROLL_ROW _Pragma("GCC unroll 64")

namespace scfree::detail {

/// `Set` with one register of 32-bit values. An edge has so many values that two would not fit.
template <class Set>
struct OneRegister : Set {
  static constexpr int lanes = Set::register_bytes / sizeof(float);
};

template <class Held, class T>
SCFREE_DETAIL_INLINE void load_lanes(Held& to, const T* from) {
  if constexpr (OnLanes<Held>) {
    SCFREE_DETAIL_UNROLL
    for (int p = 0; p < Held::part_count; ++p) {
      typename Held::Part part;
      std::memcpy(&part, from + p * Held::part_lanes, sizeof part);
      to.parts[p] = part;
    }
  } else {
    to = *from;
  }
}

template <class Held, class T>
SCFREE_DETAIL_INLINE void store_lanes(const Held& from, T* to) {
  if constexpr (OnLanes<Held>) {
    SCFREE_DETAIL_UNROLL
    for (int p = 0; p < Held::part_count; ++p) {
      const typename Held::Part part = from.parts[p];
      std::memcpy(to + p * Held::part_lanes, &part, sizeof part);
    }
  } else {
    *to = from;
  }
}

template <int Columns, class Held, class T>
SCFREE_DETAIL_INLINE void fill_row(Held* row, T value) {
  SCFREE_DETAIL_UNROLL_ROW
  for (int column = 0; column < Columns; ++column) row[column] = value;
}

template <int Columns, class Part, class T, std::size_t... Lane>
SCFREE_DETAIL_INLINE void gather_register(Part& part, const T* column, const int* nodes,
                                          std::index_sequence<Lane...> /*lanes*/) {
  part = Part{column[Index{nodes[Lane]} * Columns]...};
}

// A row of several columns is read in pieces, which takes a fraction of the loads and shuffles that
// single values do.

/// Fills `part` with pieces, each of the node of its first lane.
template <int Columns, class Set, class Part, class T, std::size_t... Place>
SCFREE_DETAIL_INLINE void load_pieces(Part& part, const T* column, const int* nodes,
                                      std::index_sequence<Place...> /*places*/) {
  constexpr std::size_t width = sizeof(Piece) / sizeof(T);
  (Set::template load_piece<Place>(
       part, *reinterpret_cast<const Piece*>(column + Index{nodes[Place * width]} * Columns)),
   ...);
}

/// Within each piece of `Width` values: those of one half of `a` and of `b`, in turn.
template <std::size_t Width, std::size_t Half, class Part, std::size_t... Lane>
SCFREE_DETAIL_INLINE void interleave(Part& out, const Part& a, const Part& b,
                                     std::index_sequence<Lane...> /*lanes*/) {
  out = __builtin_shufflevector(
      a, b,
      (Lane / Width * Width + Half * Width / 2 + Lane % Width / 2 + Lane % 2 * sizeof...(Lane))...);
}

/// Fills register `p` of as many columns of `row` as a piece has.
template <int Columns, class Held, class T>
SCFREE_DETAIL_INLINE void gather_piece(Held* row, int p, const T* column, const int* nodes) {
  constexpr int width = sizeof(Piece) / sizeof(T);
  constexpr std::make_index_sequence<Held::part_lanes> lanes;
  typename Held::Part parts[width];
  SCFREE_DETAIL_UNROLL
  for (int i = 0; i < width; ++i)
    load_pieces<Columns, SetOf<Held>>(parts[i], column, nodes + i,
                                      std::make_index_sequence<Held::part_lanes / width>{});
  SCFREE_DETAIL_UNROLL
  for (int done = 1; done < width; done *= 2) {
    typename Held::Part mixed[width];
    SCFREE_DETAIL_UNROLL
    for (int i = 0; i < width / 2; ++i) {
      interleave<width, 0>(mixed[2 * i], parts[i], parts[i + width / 2], lanes);
      interleave<width, 1>(mixed[2 * i + 1], parts[i], parts[i + width / 2], lanes);
    }
    SCFREE_DETAIL_UNROLL
    for (int i = 0; i < width; ++i) parts[i] = mixed[i];
  }
  SCFREE_DETAIL_UNROLL
  for (int i = 0; i < width; ++i) row[i].parts[p] = parts[i];
}

/// Gives each lane of `row` the values of its node in `nodes`.
template <int Columns, class Held, class T>
SCFREE_DETAIL_INLINE void gather_rows(Held* row, const T* values, const int* nodes) {
  if constexpr (!OnLanes<Held>) {
    SCFREE_DETAIL_UNROLL_ROW
    for (int column = 0; column < Columns; ++column)
      row[column] = values[Index{*nodes} * Columns + column];
  } else {
    constexpr int width = sizeof(Piece) / sizeof(T);
    SCFREE_DETAIL_UNROLL
    for (int p = 0; p < Held::part_count; ++p) {
      const int* own = nodes + p * Held::part_lanes;
      SCFREE_DETAIL_UNROLL_ROW
      for (int column = 0; column < Columns; column += Columns < width ? 1 : width) {
        if constexpr (Columns < width) {
          gather_register<Columns>(row[column].parts[p], values + column, own,
                                   std::make_index_sequence<Held::part_lanes>{});
        } else {
          // The last piece may overlap the one before.
          const int first = column + width <= Columns ? column : Columns - width;
          gather_piece<Columns>(row + first, p, values + first, own);
        }
      }
    }
  }
}

/// Calls `put(lane, column, value)` for the first `active` lanes of `row`, lane by lane.
template <int Columns, class Held, class Put>
SCFREE_DETAIL_INLINE void scatter_rows(const Held* row, int active, const Put& put) {
  ValueOf<Held> values[Columns][SetOf<Held>::lanes];
  SCFREE_DETAIL_UNROLL_ROW
  for (int column = 0; column < Columns; ++column) store_lanes(row[column], values[column]);
  for (int lane = 0; lane < (OnLanes<Held> ? active : 1); ++lane) {
    for (int column = 0; column < Columns; ++column) put(lane, column, values[column][lane]);
  }
}

}  // namespace scfree::detail
