// The CPU's loops around a plain function. They differ in what the compiler knows of the operands'
// shapes, and so in which checks fall away and whether it can make vectors.
#pragma once

#include <algorithm>
#include <array>

#include <scfree/detail/accessors.hpp>

namespace scfree::detail {

/// Elements run in strips of this many, each with totals of its own if those are few. A strip then
/// has no dependence to keep it from vectors.
inline constexpr int strip_length = 64;
inline constexpr int few_keys = 8;

/// A parameter in a loop over strips, whose rows have one column.
template <class Parameter>
struct StripCursor {
  static bool suits(const Operand& /*operand*/) { return true; }

  SCFREE_DETAIL_INLINE explicit StripCursor(const Operand& operand) : cursor(operand) {}
  SCFREE_DETAIL_INLINE Parameter enter(Index element, int /*place*/) const {
    return cursor.enter({element});
  }
  SCFREE_DETAIL_INLINE void finish() const {}

  Cursor<Parameter> cursor;
};

template <PlainRow Parameter>
struct StripCursor<Parameter> {
  static bool suits(const Operand& operand) { return operand.columns == 1; }

  SCFREE_DETAIL_INLINE explicit StripCursor(const Operand& operand) : cursor(operand, 1) {}
  SCFREE_DETAIL_INLINE Parameter enter(Index element, int /*place*/) const {
    return cursor.enter({element});
  }
  SCFREE_DETAIL_INLINE void finish() const {}

  Cursor<Parameter> cursor;
};

template <class Op>
class StripCursor<Totals<Op, Scalar>> {
 public:
  static bool suits(const Operand& operand) {
    return operand.rows >= 1 && operand.rows <= few_keys && operand.exact_bytes == 0;
  }

  SCFREE_DETAIL_INLINE explicit StripCursor(const Operand& operand)
      : operand_(&operand), keys_(std::clamp<Index>(operand.rows, 1, few_keys)) {
    std::fill_n(by_place_.begin(), keys_ * strip_length, Op::identity);
  }
  SCFREE_DETAIL_INLINE Totals<Op, Scalar> enter(Index /*element*/, int place) {
    return {&by_place_[place], static_cast<std::uint64_t>(keys_), 1, operand_, 0, false,
            strip_length};
  }
  /// Folds as a tree, which runs on vectors.
  SCFREE_DETAIL_INLINE void finish() {
    auto* totals = static_cast<typename Op::Total*>(operand_->values);
    for (Index key = 0; key < keys_; ++key) {
      auto* own = &by_place_[key * strip_length];
#pragma GCC unroll 8
      for (int half = strip_length / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; ++i) own[i] = Op::combine(own[i], own[i + half]);
      }
      totals[key] = Op::combine(totals[key], own[0]);
    }
  }

 private:
  const Operand* operand_;
  Index keys_;
  alignas(64) std::array<typename Op::Total, std::size_t{few_keys} * strip_length> by_place_;
};

template <class Parameter>
inline constexpr bool is_totals = false;
template <class Op>
inline constexpr bool is_totals<Totals<Op, Scalar>> = true;

/// A user's totals may be large, and keep the order of a task's elements.
template <class Parameter>
inline constexpr bool runs_in_strips = true;
template <class Op>
inline constexpr bool runs_in_strips<Totals<Op, Scalar>> = Op::kind != OperationKind::user;

template <class Body, class... Cursors>
SCFREE_DETAIL_INLINE void run_strips(Range task, Cursors&&... cursors) {
  // Once one element has passed its checks, the compiler drops those that are the same for all.
  const Index last = task.end - 1;
  Body::call(last, cursors.enter(last, 0)...);
  for (Index first = task.begin; first < last; first += strip_length) {
    const auto count = static_cast<int>(std::min<Index>(strip_length, last - first));
    SCFREE_DETAIL_INDEPENDENT
#pragma GCC unroll 2
    for (int place = 0; place < count; ++place)
      Body::call(first + place, cursors.enter(first + place, place)...);
  }
  (cursors.finish(), ...);
}

template <class Parameter>
SCFREE_DETAIL_INLINE Parameter with_sure_keys(Parameter parameter, [[maybe_unused]] int keys) {
  if constexpr (is_totals<Parameter>) parameter.sure_keys = keys;
  return parameter;
}

/// With `columns` in place of a row's own.
template <class Parameter>
SCFREE_DETAIL_INLINE Cursor<Parameter> plain_cursor(OperandOf<Parameter> of, Index columns) {
  if constexpr (PlainRow<Parameter>) {
    return {of.operand, as_count(columns)};
  } else {
    return Cursor<Parameter>(of.operand);
  }
}

template <class Body, class... Cursors>
SCFREE_DETAIL_INLINE void run_elements(Range task, [[maybe_unused]] int sure_keys,
                                       Cursors... cursors) {
  for (Index element = task.begin; element < task.end; ++element)
    Body::call(element, with_sure_keys(cursors.enter({element}), sure_keys)...);
}

template <class... Parameters>
SCFREE_DETAIL_INLINE int first_columns(OperandOf<Parameters>... all) {
  int columns = 0;
  (void)((PlainRow<Parameters> && (columns = as_count(all.operand.columns), true)) || ...);
  return columns;
}

/// Runs `task` on vectors, if its operands' shapes allow.
template <class Body, class... Parameters>
bool try_vectors(Range task, OperandOf<Parameters>... all) {
  if constexpr ((runs_in_strips<Parameters> && ...)) {
    if (task.size() >= strip_length && (StripCursor<Parameters>::suits(all.operand) && ...)) {
      PlainVectors::run([&]() __attribute__((always_inline)) {
        run_strips<Body>(task, StripCursor<Parameters>(all.operand)...);
      });
      return true;
    }
  }
  // Else the vectors lie along the first row, in loops whose checks all fall away.
  constexpr int rows = (0 + ... + PlainRow<Parameters>);
  const int width = first_columns(all...);
  if (width < 2) return false;
  if constexpr (rows > 1) {
    if (((!PlainRow<Parameters> || all.operand.columns == width) && ...)) {
      PlainVectors::run([&]() __attribute__((always_inline)) {
        run_elements<Body>(task, 0, plain_cursor(all, width)...);
      });
      return true;
    }
  }
  if constexpr (rows > 0 && (is_totals<Parameters> || ...)) {
    if (((!is_totals<Parameters> || (all.operand.rows >= width && all.operand.exact_bytes == 0)) &&
         ...)) {
      PlainVectors::run([&]() __attribute__((always_inline)) {
        run_elements<Body>(task, first_columns(all...), plain_cursor(all, all.operand.columns)...);
      });
      return true;
    }
  }
  return false;
}

template <class Body, class... Parameters>
void run_plain(Range task, std::size_t register_bytes, OperandOf<Parameters>... all) {
  if (task.empty() ||
      (register_bytes >= PlainVectors::register_bytes && try_vectors<Body>(task, all...)))
    return;
  if constexpr ((PlainRow<Parameters> || ...)) {
    if (((!PlainRow<Parameters> || all.operand.columns == 1) && ...)) {
      return Baseline::run([&]() __attribute__((always_inline)) {
        run_elements<Body>(task, 0, plain_cursor(all, 1)...);
      });
    }
  }
  Baseline::run([&]() __attribute__((always_inline)) {
    run_elements<Body>(task, 0, plain_cursor(all, all.operand.columns)...);
  });
}

}  // namespace scfree::detail
