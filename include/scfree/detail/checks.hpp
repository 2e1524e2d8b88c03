// What the CPU checks of a function's lookups and emitted values; cl_kernels/common/checks.cl has
// the twins.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <scfree/detail/accessors.hpp>
#include <scfree/detail/lanes.hpp>
#include <scfree/detail/operations.hpp>

namespace scfree::detail {

/// `index`, which must be below `count` in the live lanes where it is `wanted`. Others get one that
/// is.
template <class W, class T, class I>
SCFREE_DETAIL_INLINE auto table_index(const W& wanted, const TableView<T>& table, const I& index,
                                      int count, Check check) {
  using Set = SetOf<W, I>;
  if constexpr (Set::lanes == 1) {
    return checked(index, count, check, table.operand);
  } else {
    using Word = std::make_unsigned_t<IntegerLike<ValueOf<I>>>;
    const Varying<Word, SetOf<I>> word(index);
    auto outside = word >= static_cast<Word>(count);
    const auto fails = [&]() __attribute__((always_inline)) {
      if constexpr (OnLanes<W>) {
        return outside && wanted;
      } else {
        return outside;
      }
    }
    ();
    if (holds_in_any(fails)) [[unlikely]] {
      for (int lane = 0; lane < Set::lanes; ++lane) {
        if (lane_of(fails, lane) && table.live.contains(lane))
          throw_failed_check(*table.operand, check, static_cast<Index>(lane_of(index, lane)),
                             count);
      }
    }
    if constexpr (OnLanes<I>) {
      return blend(outside, Lanes<Word, Set>(0), word);
    } else {
      return outside ? 0 : word;
    }
  }
}

/// A table's entry. Lanes that it is not `wanted` in get any.
template <class W, class T, class R, class C>
SCFREE_DETAIL_INLINE auto look_up(const W& wanted, const TableView<T>& table, const R& row,
                                  const C& column) {
  const auto read = [ values = table.values, columns = Index{table.columns} ](Index i, Index j)
      __attribute__((always_inline)) {
    if constexpr (Number<T>) {
      return +values[i * columns + j];
    } else {
      return values[i * columns + j];
    }
  };
  const auto checked_row = table_index(wanted, table, row, table.rows, Check::table_row);
  return each_lane(read, checked_row,
                   table_index(wanted, table, column, table.columns, Check::table_column));
}

/// Refuses a value that the reduction's integers cannot hold: by its type where that tells, and
/// otherwise where it is `wanted`.
template <class W, class Op, class Set, class V>
SCFREE_DETAIL_INLINE void check_emitted([[maybe_unused]] const W& wanted,
                                        [[maybe_unused]] const Totals<Op, Set>& totals,
                                        [[maybe_unused]] const V& value) {
  using Value = typename Op::Value;
  if constexpr (std::integral<Value>) {
    using Given = decltype(+ValueOf<V>{});
    static_assert(std::integral<Given> && sizeof(Given) <= sizeof(+Value{}),
                  "this reduction would truncate the emitted value; give it a wider type, as in "
                  "Sum<long>, or cast the value");
    using Limits = std::numeric_limits<Value>;
    constexpr bool always_fits = std::is_signed_v<Given> == std::is_signed_v<Value>
                                     ? sizeof(Given) <= sizeof(Value)
                                     : std::is_signed_v<Value> && sizeof(Given) < sizeof(Value);
    if constexpr (sizeof(Value) == sizeof(std::int64_t)) {
      static_assert(
          always_fits || (Op::kind != OperationKind::min && Op::kind != OperationKind::max),
          "the emitted value and its Min or Max differ in sign; cast the value");
    } else if constexpr (!always_fits && Op::kind != OperationKind::user) {
      const Varying<std::int64_t, SetOf<V>> whole(value);
      const auto fails = (whole < Limits::min() || whole > Limits::max()) && wanted;
      if (!holds_in_any(fails)) [[likely]]
        return;
      for (int lane = 0; lane < totals.active; ++lane) {
        if (lane_of(fails, lane) && (totals.idle >> lane & 1U) == 0)
          throw_failed_check(*totals.operand, Check::emitted_value, lane_of(whole, lane), 0);
      }
    }
  }
}

}  // namespace scfree::detail
