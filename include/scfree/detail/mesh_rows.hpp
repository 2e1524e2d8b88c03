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

template <int Columns, class Part, class T, std::size_t... Lane>
SCFREE_DETAIL_INLINE void gather_register(Part& part, const T* column, const int* nodes,
                                          std::index_sequence<Lane...> /*lanes*/) {
  part = Part{column[Index{nodes[Lane]} * Columns]...};
}

/// Gives each lane of `row` the values of its node in `nodes`.
template <int Columns, class Held, class T>
SCFREE_DETAIL_INLINE void gather_rows(Held* row, const T* values, const int* nodes) {
  SCFREE_DETAIL_UNROLL_ROW
  for (int column = 0; column < Columns; ++column) {
    if constexpr (OnLanes<Held>) {
      SCFREE_DETAIL_UNROLL
      for (int p = 0; p < Held::part_count; ++p) {
        gather_register<Columns>(row[column].parts[p], values + column,
                                 nodes + p * Held::part_lanes,
                                 std::make_index_sequence<Held::part_lanes>{});
      }
    } else {
      row[column] = values[Index{*nodes} * Columns + column];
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
