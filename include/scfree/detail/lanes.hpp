// Lane types: several elements' values, with the meaning that C gives to one.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <scfree/detail/instruction_set.hpp>

// Loops over registers must unroll, or the registers stay in memory.
#define SCFREE_DETAIL_UNROLL _Pragma("GCC unroll 4")

namespace scfree::detail {

template <class T>
concept Number = std::is_arithmetic_v<T>;

/// One `T` for each of `Set::lanes` elements, in registers of the set's native width.
template <class T, class Set>
struct Lanes {
  static_assert(Number<T> && sizeof(T) >= sizeof(int), "lanes hold numbers of 32 or 64 bits");
  using Part = Register<T, Set::register_bytes>;
  static constexpr int part_lanes = Set::register_bytes / sizeof(T);
  static constexpr int part_count = Set::lanes / part_lanes;

  // Code compiled for the baseline would otherwise align a wide register less than its own set.
  alignas(Set::register_bytes) Part parts[part_count];

  Lanes() = default;
  ~Lanes() = default;

  // The implicit copies move bytes, in pieces too narrow for a wide register to be loaded from.
  SCFREE_DETAIL_INLINE Lanes(const Lanes& other) { *this = other; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): copying a value onto itself is harmless.
  SCFREE_DETAIL_INLINE Lanes& operator=(const Lanes& other) & {
    SCFREE_DETAIL_UNROLL
    for (int p = 0; p < part_count; ++p) parts[p] = other.parts[p];
    return *this;
  }

  template <Number U>
  SCFREE_DETAIL_INLINE Lanes(U value) {
    SCFREE_DETAIL_UNROLL
    for (int p = 0; p < part_count; ++p) Set::broadcast(parts[p], static_cast<T>(value));
  }

  template <class U>
  SCFREE_DETAIL_INLINE Lanes(const Lanes<U, Set>& other) {
    constexpr int step = Set::register_bytes / (sizeof(T) > sizeof(U) ? sizeof(T) : sizeof(U));
    SCFREE_DETAIL_UNROLL
    for (int first = 0; first < Set::lanes; first += step) {
      Register<U, step * sizeof(U)> from;
      Register<T, step * sizeof(T)> to;
      std::memcpy(&from, reinterpret_cast<const U*>(other.parts) + first, sizeof from);
      Set::convert(to, from);
      std::memcpy(reinterpret_cast<T*>(parts) + first, &to, sizeof to);
    }
  }

  template <Number U>
  explicit operator U() const {
    static_assert(!std::same_as<U, bool>,
                  "this condition differs by element, so it cannot steer if, ?: or a loop; write "
                  "select(condition, yes, no), emit_if or if (any_lane(condition))");
    static_assert(std::same_as<U, bool>,
                  "this value differs by element, so cast it to a capitalized type, as in (Int)x");
    return {};
  }

  SCFREE_DETAIL_INLINE T get(int lane) const { return reinterpret_cast<const T*>(parts)[lane]; }
  SCFREE_DETAIL_INLINE void set(int lane, T value) { reinterpret_cast<T*>(parts)[lane] = value; }
};

/// The 1 or 0 of a comparison of 64-bit lanes. It is an `int`, as in C, but is held as wide as what
/// it most likely chooses between.
template <class Set>
struct WideTruth : Lanes<std::int64_t, Set> {
  SCFREE_DETAIL_INLINE explicit WideTruth(const Lanes<std::int64_t, Set>& ones)
      : Lanes<std::int64_t, Set>(ones) {}
};

/// Integers narrower than `int`, held as the `int` that C promotes them to.
template <class T, class Set>
struct NarrowLanes : Lanes<int, Set> {
  /// Wraps round as a `T` does.
  SCFREE_DETAIL_INLINE NarrowLanes& operator=(const Lanes<int, Set>& values) & {
    for (int lane = 0; lane < Set::lanes; ++lane) this->set(lane, static_cast<T>(values.get(lane)));
    return *this;
  }
};

/// What a value of type `V` holds for each element, and the instruction set that it lives in.
template <class V>
struct LaneTraits {
  using Value = V;
  using InstructionSet = Scalar;
};
template <class T, class Set>
struct LaneTraits<Lanes<T, Set>> {
  using Value = T;
  using InstructionSet = Set;
};
template <class Set>
struct LaneTraits<WideTruth<Set>> : LaneTraits<Lanes<int, Set>> {};
template <class T, class Set>
struct LaneTraits<NarrowLanes<T, Set>> : LaneTraits<Lanes<int, Set>> {};

template <class V>
using ValueOf = typename LaneTraits<V>::Value;

template <class... Values>
struct FindSet {
  using Type = Scalar;
};
template <class First, class... Rest>
struct FindSet<First, Rest...> {
  using Own = typename LaneTraits<First>::InstructionSet;
  using Type = std::conditional_t<(Own::lanes > 1), Own, typename FindSet<Rest...>::Type>;
};

/// The instruction set of whichever of `Values` is on lanes, or `Scalar`.
template <class... Values>
using SetOf = typename FindSet<Values...>::Type;

/// `T` for each element: lanes, or the plain type when `Set` is `Scalar`.
template <class T, class Set>
using Varying = std::conditional_t<(Set::lanes > 1), Lanes<T, Set>, T>;

/// Numbers, at least one of them on lanes.
template <class... Values>
concept OnLanes = (Number<ValueOf<Values>> && ...) && (SetOf<Values...>::lanes > 1);

/// The type that C's usual arithmetic conversions give to an operation on `Values`.
template <class... Values>
using Promoted = Varying<decltype((ValueOf<Values>{} + ... + 0)), SetOf<Values...>>;

/// The signed integer as wide as `T`.
template <class T>
using IntegerLike = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

template <class V>
SCFREE_DETAIL_INLINE auto lane_of(const V& value, [[maybe_unused]] int lane) {
  if constexpr (OnLanes<V>) {
    return static_cast<ValueOf<V>>(value.get(lane));
  } else {
    return value;
  }
}

/// Applies a scalar function to each lane, for what no instruction does.
template <class Function, class... Values>
SCFREE_DETAIL_INLINE auto each_lane(const Function& function, const Values&... values) {
  using Set = SetOf<Values...>;
  if constexpr (Set::lanes == 1) {
    return function(values...);
  } else {
    Lanes<decltype(function(lane_of(values, 0)...)), Set> result;
    for (int lane = 0; lane < Set::lanes; ++lane)
      result.set(lane, function(lane_of(values, lane)...));
    return result;
  }
}

/// `a Test b ? yes : no` in each lane, where the compared and the chosen are equally wide.
template <Comparison Test, class C, class T, class Set>
SCFREE_DETAIL_INLINE Lanes<T, Set> choose(const Lanes<C, Set>& a, const Lanes<C, Set>& b,
                                          const Lanes<T, Set>& yes, const Lanes<T, Set>& no) {
  Lanes<T, Set> result;
  SCFREE_DETAIL_UNROLL
  for (int p = 0; p < result.part_count; ++p) {
    Set::template choose<Test>(result.parts[p], a.parts[p], b.parts[p], yes.parts[p], no.parts[p]);
  }
  return result;
}

/// `IfTrue` where the comparison holds and its opposite elsewhere, as 1 and 0.
template <Comparison Test, bool IfTrue = true, class A, class B>
SCFREE_DETAIL_INLINE auto compare(const A& a, const B& b) {
  using Operand = Promoted<A, B>;
  using Truth = Lanes<IntegerLike<ValueOf<Operand>>, SetOf<A, B>>;
  using Result =
      std::conditional_t<sizeof(ValueOf<Truth>) == sizeof(int), Truth, WideTruth<SetOf<A, B>>>;
  return Result(choose<Test>(Operand(a), Operand(b), Truth(IfTrue), Truth(!IfTrue)));
}

/// `value != 0`.
template <class V>
SCFREE_DETAIL_INLINE auto truth_of(const V& value) {
  if constexpr (!OnLanes<V>) {
    return value != 0;
  } else if constexpr (std::same_as<V, WideTruth<SetOf<V>>>) {
    return value;
  } else {
    return compare<Comparison::equal, false>(value, 0);
  }
}

/// Whether `condition` holds in some lane.
template <class C>
SCFREE_DETAIL_INLINE bool holds_in_any(const C& condition) {
  const auto truth = truth_of(condition);
  if constexpr (OnLanes<C>) {
    auto ones = truth.parts[0];
    SCFREE_DETAIL_UNROLL
    for (int p = 1; p < truth.part_count; ++p) ones |= truth.parts[p];
    return SetOf<C>::has_bits(ones);
  } else {
    return truth;
  }
}

/// `condition ? yes : no` in each lane.
template <class C, class T, class Set>
SCFREE_DETAIL_INLINE Lanes<T, Set> blend(const Lanes<C, Set>& condition, const Lanes<T, Set>& yes,
                                         const Lanes<T, Set>& no) {
  if constexpr (sizeof(C) == sizeof(T)) {
    return choose<Comparison::equal>(condition, Lanes<C, Set>(0), no, yes);
  } else {
    return blend(Lanes<IntegerLike<T>, Set>(truth_of(condition)), yes, no);
  }
}

/// `std::max` or `std::min` of floating lanes. As one instruction, it keeps a running extreme from
/// waiting for a comparison and then a choice.
template <bool Greatest, class T, class Set>
SCFREE_DETAIL_INLINE Lanes<T, Set> extreme(const Lanes<T, Set>& a, const Lanes<T, Set>& b) {
  Lanes<T, Set> result(a);
  SCFREE_DETAIL_UNROLL
  for (int p = 0; p < result.part_count; ++p)
    Set::template keep_extreme<Greatest>(result.parts[p], b.parts[p]);
  return result;
}

/// Integer division that cannot trap: a lane that `select` discards may hold any divisor.
template <std::integral T>
SCFREE_DETAIL_INLINE T safe_quotient(T a, T b) {
  if (b == 0) return 0;
  if (std::is_signed_v<T> && b == T(-1)) return static_cast<T>(0 - std::make_unsigned_t<T>(a));
  return a / b;
}

template <std::integral T>
SCFREE_DETAIL_INLINE T safe_remainder(T a, T b) {
  return b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 0 : a % b;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `op` is an operator.
#define SCFREE_DETAIL_BINARY(op) \
  template <class A, class B>    \
  requires OnLanes<A, B> SCFREE_DETAIL_INLINE auto operator op(const A& a, const B& b)

#define SCFREE_DETAIL_COMPOUND(op)                                                           \
  template <OnLanes A, class B>                                                              \
  SCFREE_DETAIL_INLINE A& operator op##=(A& a, const B& b) {                                 \
    return a = a op b;                                                                       \
  }                                                                                          \
  template <Number A, OnLanes B>                                                             \
  A& operator op##=(A& a, const B& /*b*/) {                                                  \
    static_assert(                                                                           \
        !OnLanes<B>,                                                                         \
        "this variable differs by element, so give it a capitalized type, as in Float sum"); \
    return a;                                                                                \
  }

#define SCFREE_DETAIL_LOGICAL(op)                                                      \
  template <class Set>                                                                 \
  SCFREE_DETAIL_INLINE WideTruth<Set> operator op(const WideTruth<Set>& a,             \
                                                  const WideTruth<Set>& b) {           \
    return WideTruth<Set>(Lanes<std::int64_t, Set>(a) op Lanes<std::int64_t, Set>(b)); \
  }

#define SCFREE_DETAIL_BY_REGISTER(op, Result)                                    \
  Result left(a);                                                                \
  const Result right(b);                                                         \
  SCFREE_DETAIL_UNROLL                                                           \
  for (int p = 0; p < left.part_count; ++p) left.parts[p] op## = right.parts[p]; \
  return left;
// NOLINTEND(bugprone-macro-parentheses)

#define SCFREE_DETAIL_ARITHMETIC(op)      \
  SCFREE_DETAIL_BINARY(op) {              \
    using Result = Promoted<A, B>;        \
    SCFREE_DETAIL_BY_REGISTER(op, Result) \
  }                                       \
  SCFREE_DETAIL_COMPOUND(op)

// A shift has the type of its left operand.
#define SCFREE_DETAIL_SHIFT(op)                              \
  SCFREE_DETAIL_BINARY(op) {                                 \
    using Result = Lanes<ValueOf<Promoted<A>>, SetOf<A, B>>; \
    SCFREE_DETAIL_BY_REGISTER(op, Result)                    \
  }                                                          \
  SCFREE_DETAIL_COMPOUND(op)

// clang-format off
SCFREE_DETAIL_ARITHMETIC(+)
SCFREE_DETAIL_ARITHMETIC(-)
SCFREE_DETAIL_ARITHMETIC(*)
SCFREE_DETAIL_ARITHMETIC(&)
SCFREE_DETAIL_ARITHMETIC(|)
SCFREE_DETAIL_ARITHMETIC(^)
SCFREE_DETAIL_LOGICAL(&)
SCFREE_DETAIL_LOGICAL(|)
SCFREE_DETAIL_LOGICAL(^)
SCFREE_DETAIL_SHIFT(<<)
SCFREE_DETAIL_SHIFT(>>)

SCFREE_DETAIL_BINARY(<) { return compare<Comparison::less>(a, b); }
SCFREE_DETAIL_BINARY(>) { return compare<Comparison::less>(b, a); }
SCFREE_DETAIL_BINARY(<=) { return compare<Comparison::less_equal>(a, b); }
SCFREE_DETAIL_BINARY(>=) { return compare<Comparison::less_equal>(b, a); }
SCFREE_DETAIL_BINARY(==) { return compare<Comparison::equal>(a, b); }
SCFREE_DETAIL_BINARY(!=) { return compare<Comparison::equal, false>(a, b); }
SCFREE_DETAIL_BINARY(&&) { return truth_of(a) & truth_of(b); }
SCFREE_DETAIL_BINARY(||) { return truth_of(a) | truth_of(b); }

SCFREE_DETAIL_BINARY(/) {
  using Result = Promoted<A, B>;
  if constexpr (std::integral<ValueOf<Result>>) {
    return each_lane([](ValueOf<Result> x, ValueOf<Result> y) { return safe_quotient(x, y); }, a, b);
  } else {
    SCFREE_DETAIL_BY_REGISTER(/, Result)
  }
}
SCFREE_DETAIL_BINARY(%) {
  using T = ValueOf<Promoted<A, B>>;
  return each_lane([](T x, T y) { return safe_remainder(x, y); }, a, b);
}
SCFREE_DETAIL_COMPOUND(/)
SCFREE_DETAIL_COMPOUND(%)

template <OnLanes V> SCFREE_DETAIL_INLINE auto operator+(const V& a) { return Promoted<V>(a); }
template <OnLanes V> SCFREE_DETAIL_INLINE auto operator-(const V& a) { return a * ValueOf<V>(-1); }
template <OnLanes V> SCFREE_DETAIL_INLINE auto operator~(const V& a) { return a ^ ValueOf<V>(-1); }
template <OnLanes V> SCFREE_DETAIL_INLINE auto operator!(const V& a) { return a == 0; }
template <class Set> SCFREE_DETAIL_INLINE auto operator!(const WideTruth<Set>& a) { return Lanes<std::int64_t, Set>(a) == 0; }
template <OnLanes V> SCFREE_DETAIL_INLINE V& operator++(V& a) { return a += 1; }
template <OnLanes V> SCFREE_DETAIL_INLINE V& operator--(V& a) { return a -= 1; }
template <OnLanes V> SCFREE_DETAIL_INLINE V operator++(V& a, int) { const V old = a; ++a; return old; }
template <OnLanes V> SCFREE_DETAIL_INLINE V operator--(V& a, int) { const V old = a; --a; return old; }
// clang-format on

#undef SCFREE_DETAIL_BINARY
#undef SCFREE_DETAIL_COMPOUND
#undef SCFREE_DETAIL_LOGICAL
#undef SCFREE_DETAIL_BY_REGISTER
#undef SCFREE_DETAIL_ARITHMETIC
#undef SCFREE_DETAIL_SHIFT

}  // namespace scfree::detail
