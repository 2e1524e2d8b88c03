// What an element function's parameters are on the CPU. Each accessor is made once for a task,
// as a `Cursor`, and then moved from one element, or one set of lanes, to the next.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstring>
#include <limits>
#include <type_traits>

#include <scfree/detail/lanes.hpp>
#include <scfree/detail/loop.hpp>

namespace scfree::detail {

/// The lanes that stand for an element. Others may hold any values, and so fail no check.
struct LiveLanes {
  SCFREE_DETAIL_INLINE bool contains(int lane) const {
    return lane >= begin && lane < end && (list_sizes == nullptr || entry < list_sizes[lane]);
  }

  Index begin = 0;
  Index end = std::numeric_limits<Index>::max();
  /// In a loop over edges, a lane is live until it has run its whole list.
  const int* list_sizes = nullptr;
  int entry = 0;
};

/// The elements that a function is running on. Lanes past `active` repeat the last element, and
/// what they write or emit is discarded.
struct Position {
  Index first = 0;
  int active = 1;
  LiveLanes live{};
};

/// What a row holds for a column of `T`.
template <class T, class Set>
struct HeldAs {
  static_assert(Number<T>, "a function on lanes takes arrays of numbers, not of structs");
  using Type = std::conditional_t<(sizeof(T) < sizeof(int)), NarrowLanes<T, Set>, Lanes<T, Set>>;
};
template <class T>
struct HeldAs<T, Scalar> {
  using Type = T;
};

/// A compiler that sees that a count is not negative checks both ends of an index at once.
SCFREE_DETAIL_INLINE int as_count(Index count) {
  return static_cast<int>(count & std::numeric_limits<int>::max());
}

/// `given`, if it is below `count`. That costs nothing in a loop up to `count`.
template <std::convertible_to<Index> Given>
SCFREE_DETAIL_INLINE Index checked(Given given, int count, Check check, const Operand* operand) {
  using Whole = std::conditional_t<std::same_as<decltype(+given), int>, int, Index>;
  const auto index = static_cast<Whole>(given);
  if (index < 0 || index >= count) throw_failed_check(*operand, check, index, count);
  return index;
}

/// A row of an array: an input if `T` is const, else an output.
template <class T, class Set>
struct Row {
  using Plain = typename HeldAs<std::remove_const_t<T>, Set>::Type;
  using Held = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;

  template <std::convertible_to<Index> Column>
  SCFREE_DETAIL_INLINE Held& operator[](Column column) const {
    return values[checked(column, columns, Check::column, operand)];
  }

  Held* values;
  int columns;
  const Operand* operand;
};

/// The same, both read and written.
template <class T, class Set>
struct UpdatedRow : Row<T, Set> {};

/// A row for each node of an edge: its values if `T` is const, else what to add to them.
template <class T, class Set>
struct EndRows {
  template <std::convertible_to<Index> End>
  SCFREE_DETAIL_INLINE Row<T, Set> operator[](End end) const {
    return {values + checked(end, ends, Check::end, operand) * columns, columns, operand};
  }

  typename Row<T, Set>::Held* values;
  int ends;
  int columns;
  const Operand* operand;
};

/// What to add to the last node of an edge.
template <class T, class Set>
struct LastRow : Row<T, Set> {};

template <class Parameter>
struct RowTraits {};
template <class T, class Set>
struct RowTraits<Row<T, Set>> {
  using Value = std::remove_const_t<T>;
  using InstructionSet = Set;
  static constexpr bool reads = std::is_const_v<T>;
  static constexpr bool writes = !reads;
  SCFREE_DETAIL_INLINE static Row<T, Set> view(typename Row<T, Set>::Held* row, int columns,
                                               const Operand* operand) {
    return {row, columns, operand};
  }
};
template <class T, class Set>
struct RowTraits<UpdatedRow<T, Set>> : RowTraits<Row<T, Set>> {
  static constexpr bool reads = true;
  SCFREE_DETAIL_INLINE static UpdatedRow<T, Set> view(typename Row<T, Set>::Held* row, int columns,
                                                      const Operand* operand) {
    return {{row, columns, operand}};
  }
};

/// `In`, `Out` or `InOut`.
template <class Parameter>
concept OwnRow = requires {
  typename RowTraits<Parameter>::Value;
};

template <class Parameter>
concept PlainRow = OwnRow<Parameter> &&(RowTraits<Parameter>::InstructionSet::lanes == 1);

template <class Parameter>
concept LaneRow = OwnRow<Parameter> &&(RowTraits<Parameter>::InstructionSet::lanes > 1);

/// A whole array, for any element to read.
template <class T>
struct TableView {
  const T* values;
  int rows;
  int columns;
  const Operand* operand;
  LiveLanes live{};
};

/// One slot's totals of a reduction object.
template <class Op, class Set>
struct Totals {
  using Total = typename Op::Total;

  template <class Key>
  SCFREE_DETAIL_INLINE void add(Key given, const Total& value) const {
    const auto key = static_cast<Index>(given);
    bool is_sure = false;
    if constexpr (std::same_as<Key, int>) is_sure = given >= 0 && given < sure_keys;
    if (!is_sure && static_cast<std::uint64_t>(key) >= plain_keys) [[unlikely]] {
      if constexpr (FloatingSum<Op>) {
        const double own = value;  // So that `value` need not be in memory.
        if (stride == 1) return add_exactly(*operand, key, {&own, 1});
      }
      throw_key_out_of_range(*operand, key);
    }
    values[key * stride] = Op::combine(values[key * stride], value);
  }

  Total* values;
  std::uint64_t plain_keys;  ///< None, if the totals are exact; so that costs no second test.
  int active;
  const Operand* operand;
  unsigned idle = 0;    ///< A bit for each active lane that has no element either.
  bool silent = false;  ///< Whether that is so for all.
  int stride = 1;       ///< From one key to the next. Exact totals have 1.
  int sure_keys = 0;    ///< At most `plain_keys`. A loop up to this needs no checks.
};

template <class Parameter>
struct OperandOf {
  const Operand& operand;
};

/// A plain value, the same for every element.
template <class T>
class Cursor {
 public:
  explicit Cursor(const Operand& operand) : value_(*static_cast<const T*>(operand.values)) {}
  SCFREE_DETAIL_INLINE T enter(Position /*position*/) const { return value_; }
  SCFREE_DETAIL_INLINE void leave(Position /*position*/) const {}

 private:
  T value_;
};

template <class T>
class Cursor<TableView<T>> {
 public:
  /// No table is empty. Knowing that, a compiler drops the checks of row 0 and column 0.
  explicit Cursor(const Operand& operand)
      : table_{static_cast<const T*>(operand.values), std::max(as_count(operand.rows), 1),
               std::max(as_count(operand.columns), 1), &operand} {}
  SCFREE_DETAIL_INLINE TableView<T> enter(Position position) const {
    return {table_.values, table_.rows, table_.columns, table_.operand, position.live};
  }
  SCFREE_DETAIL_INLINE void leave(Position /*position*/) const {}

 private:
  TableView<T> table_;
};

template <class Op, class Set>
class Cursor<Totals<Op, Set>> {
 public:
  explicit Cursor(const Operand& operand)
      : totals_{static_cast<typename Op::Total*>(operand.values),
                static_cast<std::uint64_t>(operand.exact_bytes > 0 ? 0 : operand.rows), Set::lanes,
                &operand} {}
  SCFREE_DETAIL_INLINE Totals<Op, Set> enter(Position position) const {
    return {totals_.values, totals_.plain_keys, position.active, totals_.operand};
  }
  SCFREE_DETAIL_INLINE void leave(Position /*position*/) const {}

 private:
  Totals<Op, Set> totals_;
};

/// The library has set an `Out` to zeros.
template <PlainRow Parameter>
class Cursor<Parameter> {
  using Traits = RowTraits<Parameter>;
  using T = typename Traits::Value;

 public:
  SCFREE_DETAIL_INLINE Cursor(const Operand& operand, int columns)
      : operand_(&operand), values_(static_cast<T*>(operand.values)), columns_(columns) {}

  SCFREE_DETAIL_INLINE Parameter enter(Position position) const {
    return Traits::view(values_ + position.first * columns_, columns_, operand_);
  }
  SCFREE_DETAIL_INLINE void leave(Position /*position*/) const {}

 private:
  const Operand* operand_;
  T* values_;
  int columns_;
};

/// Transposes the lanes' rows once, so that the function's inner loops load whole registers.
template <LaneRow Parameter>
class Cursor<Parameter> {
  using Traits = RowTraits<Parameter>;
  using T = typename Traits::Value;
  using Set = typename Traits::InstructionSet;

 public:
  using Held = typename HeldAs<T, Set>::Type;

  /// `transposed` has room for each column.
  SCFREE_DETAIL_INLINE Cursor(const Operand& operand, Held* transposed)
      : operand_(&operand),
        values_(static_cast<T*>(operand.values)),
        columns_(as_count(operand.columns)),
        transposed_(transposed) {}

  /// Tells the compiler that there are at most so many. It learns nothing of the storage, or GCC
  /// would warn of a function's constant index, in a loop that the function never runs in.
  SCFREE_DETAIL_INLINE void bound_columns(int most) { columns_ = std::clamp(columns_, 0, most); }

  SCFREE_DETAIL_INLINE Parameter enter(Position position) {
    if constexpr (Traits::reads) {
      const T* rows = values_ + position.first * columns_;
      if (position.active < Set::lanes) {
        for (int column = 0; column < columns_; ++column) {
          for (int lane = 0; lane < Set::lanes; ++lane) {
            const Index row = std::min(lane, position.active - 1);
            transposed_[column].set(lane, rows[row * columns_ + column]);
          }
        }
      } else {
        with_stride([&](auto stride) __attribute__((always_inline)) {
          for (Index column = 0; column < stride; ++column) load(rows + column, stride, column);
        });
      }
    } else if (operand_->needs_zeros) {
      for (Index column = 0; column < columns_; ++column) column_at(column) = 0;
    }
    return Traits::view(transposed_, columns_, operand_);
  }

  SCFREE_DETAIL_INLINE void leave([[maybe_unused]] Position position) const {
    if constexpr (Traits::writes) {
      T* rows = values_ + position.first * columns_;
      with_stride([&](auto stride) __attribute__((always_inline)) {
        for (Index column = 0; column < stride; ++column) {
          for (int lane = 0; lane < position.active; ++lane) {
            rows[lane * stride + column] = static_cast<T>(transposed_[column].get(lane));
          }
        }
      });
    }
  }

 private:
  using Column = Lanes<decltype(+T{}), Set>;

  SCFREE_DETAIL_INLINE Column& column_at(Index column) { return transposed_[column]; }

  /// One column is the common case, and with a constant stride it moves a register at a time.
  template <class Body>
  SCFREE_DETAIL_INLINE void with_stride(const Body& body) const {
    columns_ == 1 ? body(std::integral_constant<Index, 1>{}) : body(Index{columns_});
  }

  template <class Stride>
  SCFREE_DETAIL_INLINE void load(const T* first, Stride stride, Index column) {
    Column values;
    for (int lane = 0; lane < Set::lanes; ++lane) values.set(lane, first[lane * stride]);
    column_at(column) = values;
  }

  const Operand* operand_;
  T* values_;
  int columns_;
  Held* transposed_;
};

}  // namespace scfree::detail
