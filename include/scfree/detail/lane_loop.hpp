// The CPU's loop around a function on lanes.
#pragma once

#include <algorithm>
#include <vector>

#include <scfree/detail/accessors.hpp>
#include <scfree/detail/vocabulary.hpp>

namespace scfree::detail {

/// The global indices of the elements at `position`.
template <class Set>
SCFREE_DETAIL_INLINE Varying<long, Set> indices_at(Position position) {
  Lanes<int, Set> offsets;
  for (int lane = 0; lane < Set::lanes; ++lane) offsets.set(lane, lane);
  return position.first + Vocabulary::min(offsets, position.active - 1);
}

template <class Body, class Set, class... Cursors>
SCFREE_DETAIL_INLINE void run_lane_sets(Range task, Cursors... cursors) {
  for (Index first = task.begin; first < task.end; first += Set::lanes) {
    const Position position{first, static_cast<int>(std::min<Index>(Set::lanes, task.end - first))};
    Body::call(indices_at<Set>(position), cursors.enter(position)...);
    (cursors.leave(position), ...);
  }
}

/// There is a second loop for inputs of at most this many columns. Knowing that, a compiler unrolls
/// the loops over them, which would otherwise cost as much as their bodies.
inline constexpr int narrow_columns = 4;

template <class Parameter>
concept LaneInput = LaneRow<Parameter> && RowTraits<Parameter>::reads;

/// Makes a parameter's cursor, for each of those loops. It owns the cursor's memory, since a loop
/// that had to free that when a check throws would keep its variables out of registers.
template <class Parameter>
struct LaneSource {
  SCFREE_DETAIL_INLINE Cursor<Parameter> cursor() const { return Cursor<Parameter>(operand); }
  SCFREE_DETAIL_INLINE Cursor<Parameter> narrow_cursor() const { return cursor(); }

  const Operand& operand;
};

template <LaneRow Parameter>
struct LaneSource<Parameter> {
  SCFREE_DETAIL_INLINE Cursor<Parameter> cursor() { return {operand, transposed.data()}; }
  SCFREE_DETAIL_INLINE Cursor<Parameter> narrow_cursor() {
    Cursor<Parameter> narrow = cursor();
    if constexpr (LaneInput<Parameter>) narrow.bound_columns(narrow_columns);
    return narrow;
  }

  const Operand& operand;
  std::vector<typename Cursor<Parameter>::Held> transposed = decltype(transposed)(operand.columns);
};

template <class Body, class Set, class... Parameters>
void run_on_lanes(Range task, LaneSource<Parameters>... sources) {
  if constexpr ((LaneInput<Parameters> || ...)) {
    if (((!LaneInput<Parameters> || sources.operand.columns <= narrow_columns) && ...)) {
      return Set::run([&]() __attribute__((always_inline)) {
        run_lane_sets<Body, Set>(task, sources.narrow_cursor()...);
      });
    }
  }
  Set::run([&]() __attribute__((always_inline)) {
    run_lane_sets<Body, Set>(task, sources.cursor()...);
  });
}

}  // namespace scfree::detail
