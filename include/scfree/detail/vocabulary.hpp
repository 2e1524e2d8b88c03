// The functions that user code may call, on the CPU; cl_kernels/common/vocabulary.cl has their
// twins.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <scfree/detail/accessors.hpp>
#include <scfree/detail/checks.hpp>
#include <scfree/detail/elementary.hpp>
#include <scfree/detail/lanes.hpp>
#include <scfree/detail/source.hpp>

namespace scfree::detail {

template <class V>
concept Floating = std::floating_point<ValueOf<V>>;

template <class V>
concept Integer = std::integral<ValueOf<V>>;

/// `std::sqrt`, but that GCC does not mind `errno`, for which it would keep a loop from vectors.
template <std::floating_point T>
SCFREE_DETAIL_INLINE T plain_root(T value) {
#if !defined(__clang__)
  // NOLINTBEGIN(modernize-use-using): the attribute does not hold for an alias.
  typedef float (*SingleRoot)(float) __attribute__((const));
  typedef double (*DoubleRoot)(double) __attribute__((const));
  // NOLINTEND(modernize-use-using)
  if constexpr (std::same_as<T, float>) {
    const auto root = reinterpret_cast<SingleRoot>(::sqrtf);
    return root(value);
  } else if constexpr (std::same_as<T, double>) {
    const auto root = reinterpret_cast<DoubleRoot>(static_cast<double (*)(double)>(::sqrt));
    return root(value);
  }
#endif
  return std::sqrt(value);
}

/// User code derives from this class, so that these names hide any others of the same spelling.
struct Vocabulary {
  using uchar = unsigned char;
  using ushort = unsigned short;
  using uint = unsigned int;
  using ulong = unsigned long;
  using size_t = std::size_t;
  using ptrdiff_t = std::ptrdiff_t;
  using ssize_t = std::ptrdiff_t;
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define SCFREE_DETAIL_SIGNED_AND_NOT(name) \
  using name = std::name;                  \
  using u##name = std::u##name;
  SCFREE_DETAIL_INTEGER_ALIASES(SCFREE_DETAIL_SIGNED_AND_NOT)
#undef SCFREE_DETAIL_SIGNED_AND_NOT
  // NOLINTEND(bugprone-macro-parentheses)

  template <class Accessor>
  SCFREE_DETAIL_INLINE static int columns(const Accessor& accessor) {
    return accessor.columns;
  }
  template <class T>
  SCFREE_DETAIL_INLINE static int rows(const TableView<T>& table) {
    return table.rows;
  }
  template <class Op, class Set>
  SCFREE_DETAIL_INLINE static long keys(const Totals<Op, Set>& totals) {
    return totals.operand->rows;
  }

  template <class T, Integer R, Integer C>
  SCFREE_DETAIL_INLINE static auto at(const TableView<T>& table, const R& row, const C& column) {
    return look_up(std::true_type{}, table, row, column);
  }

  template <class W, class T, Integer R, Integer C>
  SCFREE_DETAIL_INLINE static auto at_if(const W& condition, const TableView<T>& table,
                                         const R& row, const C& column) {
    using Entry = decltype(at(table, row, column));
    if constexpr (OnLanes<W>) {
      return select(condition, look_up(condition, table, row, column), ValueOf<Entry>{});
    } else {
      return condition ? at(table, row, column) : Entry(ValueOf<Entry>{});
    }
  }

  template <class Op, class Set, Integer K, class V>
  SCFREE_DETAIL_INLINE static void emit(const Totals<Op, Set>& totals, const K& key,
                                        const V& value) {
    using Value = typename Op::Value;
    if (totals.silent) return;
    check_emitted(true, totals, value);
    if constexpr (Set::lanes == 1) {
      emit_if(1, totals, key, value);
    } else if constexpr (OnLanes<K>) {
      // Lanes that add to one total in turn would each wait for the last.
      all_equal(key) ? emit(totals, key.get(0), value) : emit_if(1, totals, key, value);
    } else {
      if constexpr (Op::kind == OperationKind::sum && sizeof(Value) >= sizeof(int)) {
        if (totals.active == Set::lanes && totals.idle == 0 && totals.plain_keys != 0) [[likely]]
          return totals.add(key, sum_of<typename Op::Total>(Lanes<Value, Set>(value)));
      }
      // One key for all lanes: fold them as a tree, which runs on registers.
      typename Op::Total folded[Set::lanes];
      for (int lane = 0; lane < Set::lanes; ++lane) {
        folded[lane] = static_cast<Value>(lane_of(value, lane));
        if (Op::kind != OperationKind::sum) folded[lane] = Op::combine(Op::identity, folded[lane]);
        if ((totals.idle >> lane & 1U) != 0) folded[lane] = Op::identity;
      }
      for (int lane = totals.active; lane < Set::lanes; ++lane) folded[lane] = Op::identity;
      if constexpr (FloatingSum<Op>) {
        if (totals.plain_keys == 0) [[unlikely]] {
          double own[Set::lanes];  // So that `folded` need not be in memory.
          std::copy_n(folded, Set::lanes, own);
          return add_exactly(*totals.operand, key, own);
        }
      }
      totals.add(key, fold<Op, Set::lanes>(folded));
    }
  }

  template <class C, class Op, class Set, Integer K, class V>
  SCFREE_DETAIL_INLINE static void emit_if(const C& condition, const Totals<Op, Set>& totals,
                                           const K& key, const V& value) {
    if (totals.silent) return;
    check_emitted(condition, totals, value);
    using Value = typename Op::Value;
    if constexpr (Set::lanes > 1 && !OnLanes<K> && Op::kind == OperationKind::sum &&
                  sizeof(Value) >= sizeof(int)) {
      if (totals.plain_keys > static_cast<std::uint64_t>(key))
        return emit(totals, key, select(condition, Lanes<Value, Set>(value), Value{0}));
    }
    if constexpr (Set::lanes == 1 && Op::kind != OperationKind::user) {
      // In a strip, a choice of values runs on vectors, and a branch does not.
      if (totals.stride > 1 && totals.plain_keys > static_cast<std::uint64_t>(key))
        return totals.add(key,
                          condition ? static_cast<Value>(value) : static_cast<Value>(Op::identity));
    }
    const int active = Set::lanes == 1 ? 1 : totals.active;
    for (int lane = 0; lane < active; ++lane) {
      if (!lane_of(condition, lane) || (totals.idle >> lane & 1U) != 0) continue;
      totals.add(lane_of(key, lane), static_cast<Value>(lane_of(value, lane)));
    }
  }

  template <class C>
  SCFREE_DETAIL_INLINE static bool any_lane(const C& condition) {
    return holds_in_any(condition);
  }

  template <class C, class A, class B>
  SCFREE_DETAIL_INLINE static auto select(const C& condition, const A& yes, const B& no) {
    using Set = SetOf<C, A, B>;
    if constexpr (Set::lanes == 1) {
      return condition ? yes : no;
    } else if constexpr (!OnLanes<C>) {
      return condition ? Promoted<A, B>(yes) : Promoted<A, B>(no);
    } else {
      using Result = Lanes<ValueOf<Promoted<A, B>>, Set>;
      return blend(condition, Result(yes), Result(no));
    }
  }

  template <class A, class B>
  SCFREE_DETAIL_INLINE static auto min(const A& a, const B& b) {
    using Result = Promoted<A, B>;
    if constexpr (OnLanes<Result> && Floating<Result>) {
      return extreme<false>(Result(a), Result(b));
    } else {
      return select(b < a, b, a);
    }
  }
  template <class A, class B>
  SCFREE_DETAIL_INLINE static auto max(const A& a, const B& b) {
    using Result = Promoted<A, B>;
    if constexpr (OnLanes<Result> && Floating<Result>) {
      return extreme<true>(Result(a), Result(b));
    } else {
      return select(a < b, b, a);
    }
  }
  template <Floating A, Floating B>
  SCFREE_DETAIL_INLINE static auto fmin(const A& a, const B& b) {
    return select(a == a, min(a, b), b);  // NOLINT(misc-redundant-expression): false of a NaN.
  }
  template <Floating A, Floating B>
  SCFREE_DETAIL_INLINE static auto fmax(const A& a, const B& b) {
    return select(a == a, max(a, b), b);  // NOLINT(misc-redundant-expression)
  }
  template <class V, class L, class H>
  SCFREE_DETAIL_INLINE static auto clamp(const V& value, const L& low, const H& high) {
    return min(max(value, low), high);
  }
  /// Subtracting from zero, where negating would not, turns -0 into 0.
  template <class V>
  SCFREE_DETAIL_INLINE static auto abs(const V& value) {
    return select(value <= 0, 0 - value, value);
  }

  template <Floating V>
  SCFREE_DETAIL_INLINE static V fabs(const V& value) {
    return abs(value);
  }
  template <Floating V>
  SCFREE_DETAIL_INLINE static auto isnan(const V& value) {
    return value != value;  // NOLINT(misc-redundant-expression)
  }
  template <Floating V>
  SCFREE_DETAIL_INLINE static auto isinf(const V& value) {
    return abs(value) == INFINITY;
  }
  template <Floating V>
  SCFREE_DETAIL_INLINE static auto isfinite(const V& value) {
    return abs(value) < INFINITY;
  }

  template <Floating A, Floating B, Floating C>
  SCFREE_DETAIL_INLINE static auto fma(const A& a, const B& b, const C& c) {
    using Result = Promoted<A, B, C>;
    if constexpr (OnLanes<Result>) {
      const Result left(a);
      const Result right(b);
      Result sum(c);
      SCFREE_DETAIL_UNROLL
      for (int p = 0; p < Result::part_count; ++p) {
        SetOf<Result>::multiply_add(sum.parts[p], left.parts[p], right.parts[p]);
      }
      return sum;
    } else {
      return std::fma(Result(a), Result(b), Result(c));
    }
  }

  template <Floating V>
  SCFREE_DETAIL_INLINE static V sqrt(const V& value) {
    if constexpr (OnLanes<V>) {
      V root = value;
      SCFREE_DETAIL_UNROLL
      for (int p = 0; p < V::part_count; ++p) SetOf<V>::square_root(root.parts[p]);
      return root;
    } else {
      return plain_root(value);
    }
  }

  /// The nearest whole number; of two, the even one.
  template <Floating V>
  SCFREE_DETAIL_INLINE static V rint(const V& value) {
    if constexpr (OnLanes<V>) {
      V whole = value;
      SCFREE_DETAIL_UNROLL
      for (int p = 0; p < V::part_count; ++p) SetOf<V>::round(whole.parts[p]);
      return whole;
    } else {
      return std::rint(value);
    }
  }

  template <Floating V>
  SCFREE_DETAIL_INLINE static V exp(const V& value) {
    return Elementary<V>::exp(value);
  }
  template <Floating V>
  SCFREE_DETAIL_INLINE static V log(const V& value) {
    return Elementary<V>::log(value);
  }

// Its only use is to be chosen in error, and to say so.
#define SCFREE_DETAIL_ONLY_FLOATING(name)                                                    \
  template <class... Values>                                                                 \
  requires(!(Floating<Values> && ...)) static auto name(const Values&... /*values*/) {       \
    static_assert((Floating<Values> && ...),                                                 \
                  "math functions take floating values: write 2.0f in place of 2, or cast"); \
    return 0.0F;                                                                             \
  }

#define SCFREE_DETAIL_EACH_LANE(name)                                   \
  SCFREE_DETAIL_ONLY_FLOATING(name)                                     \
  template <Floating V>                                                 \
  SCFREE_DETAIL_INLINE static V name(const V& value) {                  \
    return each_lane([](ValueOf<V> x) { return std::name(x); }, value); \
  }
  SCFREE_DETAIL_EACH_LANE(floor)
  SCFREE_DETAIL_EACH_LANE(ceil)
  SCFREE_DETAIL_EACH_LANE(sin)
  SCFREE_DETAIL_EACH_LANE(cos)
  SCFREE_DETAIL_EACH_LANE(tan)
  SCFREE_DETAIL_EACH_LANE(asin)
  SCFREE_DETAIL_EACH_LANE(acos)
  SCFREE_DETAIL_EACH_LANE(atan)
  SCFREE_DETAIL_EACH_LANE(sinh)
  SCFREE_DETAIL_EACH_LANE(cosh)
  SCFREE_DETAIL_EACH_LANE(tanh)
  SCFREE_DETAIL_EACH_LANE(asinh)
  SCFREE_DETAIL_EACH_LANE(acosh)
  SCFREE_DETAIL_EACH_LANE(atanh)
  SCFREE_DETAIL_EACH_LANE(exp2)
  SCFREE_DETAIL_EACH_LANE(expm1)
  SCFREE_DETAIL_EACH_LANE(log2)
  SCFREE_DETAIL_EACH_LANE(log10)
  SCFREE_DETAIL_EACH_LANE(log1p)
  SCFREE_DETAIL_EACH_LANE(cbrt)
  SCFREE_DETAIL_EACH_LANE(erf)
  SCFREE_DETAIL_EACH_LANE(erfc)
  SCFREE_DETAIL_EACH_LANE(tgamma)
  SCFREE_DETAIL_EACH_LANE(lgamma)
  SCFREE_DETAIL_EACH_LANE(round)
  SCFREE_DETAIL_EACH_LANE(trunc)
#undef SCFREE_DETAIL_EACH_LANE

#define SCFREE_DETAIL_EACH_PAIR(name)                                                   \
  SCFREE_DETAIL_ONLY_FLOATING(name)                                                     \
  template <Floating A, Floating B>                                                     \
  SCFREE_DETAIL_INLINE static auto name(const A& a, const B& b) {                       \
    return each_lane([](ValueOf<A> x, ValueOf<B> y) { return std::name(x, y); }, a, b); \
  }
  SCFREE_DETAIL_EACH_PAIR(pow)
  SCFREE_DETAIL_EACH_PAIR(atan2)
  SCFREE_DETAIL_EACH_PAIR(hypot)
  SCFREE_DETAIL_EACH_PAIR(fmod)
  SCFREE_DETAIL_EACH_PAIR(copysign)
#undef SCFREE_DETAIL_EACH_PAIR

  SCFREE_DETAIL_ONLY_FLOATING(sqrt)
  SCFREE_DETAIL_ONLY_FLOATING(exp)
  SCFREE_DETAIL_ONLY_FLOATING(log)
  SCFREE_DETAIL_ONLY_FLOATING(rint)
  SCFREE_DETAIL_ONLY_FLOATING(fabs)
  SCFREE_DETAIL_ONLY_FLOATING(fmin)
  SCFREE_DETAIL_ONLY_FLOATING(fmax)
  SCFREE_DETAIL_ONLY_FLOATING(fma)
#undef SCFREE_DETAIL_ONLY_FLOATING

 private:
  template <class T, class Set>
  SCFREE_DETAIL_INLINE static bool all_equal(const Lanes<T, Set>& values) {
    if (values.get(0) != values.get(Set::lanes - 1)) return false;
    T differences = 0;
    for (int lane = 0; lane < Set::lanes; ++lane) differences |= values.get(lane) ^ values.get(0);
    return differences == 0;
  }

  /// Whole registers first, so that the values never go through memory. Integers wrap.
  template <class Total, class T, class Set>
  SCFREE_DETAIL_INLINE static Total sum_of(const Lanes<T, Set>& values) {
    using Wide = Lanes<std::conditional_t<std::floating_point<Total>, Total, std::uint64_t>, Set>;
    const Wide wide(values);
    typename Wide::Part part = wide.parts[0];
    SCFREE_DETAIL_UNROLL
    for (int p = 1; p < Wide::part_count; ++p) part += wide.parts[p];
    auto even = part[0];
    auto odd = part[1];
    SCFREE_DETAIL_UNROLL
    for (int lane = 2; lane < Wide::part_lanes; lane += 2) {
      even += part[lane];
      odd += part[lane + 1];
    }
    return static_cast<Total>(even + odd);
  }

  template <class Op, int Count>
  SCFREE_DETAIL_INLINE static typename Op::Total fold(typename Op::Total* values) {
    if constexpr (Count == 1) {
      return values[0];
    } else {
      for (int i = 0; i < Count / 2; ++i) values[i] = Op::combine(values[i], values[i + Count / 2]);
      return fold<Op, Count / 2>(values);
    }
  }
};

/// A helper's `real`: that of its arguments. With no floating argument it is no usable type.
template <class... Values>
using RealOf = std::conditional_t<
    (std::is_same_v<ValueOf<Values>, double> || ...), double,
    std::conditional_t<(Floating<Values> || ...), float, struct NoFloatingArgument>>;

}  // namespace scfree::detail
