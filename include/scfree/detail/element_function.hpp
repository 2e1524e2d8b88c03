// What the macros of function.hpp expand to, and the CPU's loop around an element function.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include <scfree/detail/accessors.hpp>
#include <scfree/detail/declared_names.hpp>
#include <scfree/detail/source.hpp>
#include <scfree/detail/vocabulary.hpp>

#if defined(__FAST_MATH__)
#error "scfree functions keep IEEE arithmetic: compile this file without -ffast-math"
#elif __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__)
#error "scfree functions keep IEEE arithmetic: compile this file without any part of -ffast-math"
#endif
static_assert(sizeof(0.1) == sizeof(double),
              "compile this file without -fsingle-precision-constant");

namespace scfree::detail {

template <class... Parameters>
struct Signature {};

template <class Element, class... Parameters>
Signature<Parameters...> signature_of(void (*)(const Element&, Parameters...));

/// The global indices of the elements at `position`.
template <class Set>
SCFREE_DETAIL_INLINE Varying<long, Set> indices_at(Position position) {
  if constexpr (Set::lanes == 1) {
    return position.first;
  } else {
    Lanes<int, Set> offsets;
    for (int lane = 0; lane < Set::lanes; ++lane) offsets.set(lane, lane);
    return position.first + Vocabulary::min(offsets, position.active - 1);
  }
}

template <class Body, class Set, class... Cursors>
SCFREE_DETAIL_INLINE void run_elements(Range task, Cursors... cursors) {
  for (Index first = task.begin; first < task.end; first += Set::lanes) {
    const Position position{first, static_cast<int>(std::min<Index>(Set::lanes, task.end - first))};
    Body::call(indices_at<Set>(position), cursors.enter(position)...);
    (cursors.leave(position), ...);
  }
}

/// A function on lanes has a second loop for inputs of at most this many columns. Knowing that, a
/// compiler unrolls the loops over them, which would otherwise cost as much as their bodies.
inline constexpr int narrow_columns = 4;

template <class Parameter>
concept LaneInput = LaneRow<Parameter> && RowTraits<Parameter>::reads;

/// Makes a parameter's cursor, for each kind of loop. It owns the cursor's memory, since a loop
/// that had to free that when a check throws would keep its variables out of registers.
template <class Parameter>
struct CursorSource {
  SCFREE_DETAIL_INLINE Cursor<Parameter> cursor() const { return Cursor<Parameter>(operand); }
  SCFREE_DETAIL_INLINE Cursor<Parameter> narrow_cursor() const { return cursor(); }
  SCFREE_DETAIL_INLINE Cursor<Parameter> cursor_of_width(int /*columns*/) const { return cursor(); }

  const Operand& operand;
};

template <PlainRow Parameter>
struct CursorSource<Parameter> {
  SCFREE_DETAIL_INLINE Cursor<Parameter> cursor() const {
    return {operand, as_count(operand.columns)};
  }
  SCFREE_DETAIL_INLINE Cursor<Parameter> cursor_of_width(int columns) const {
    return {operand, columns};
  }

  const Operand& operand;
};

template <LaneRow Parameter>
struct CursorSource<Parameter> {
  SCFREE_DETAIL_INLINE Cursor<Parameter> cursor() { return {operand, transposed.data()}; }
  SCFREE_DETAIL_INLINE Cursor<Parameter> narrow_cursor() {
    Cursor<Parameter> narrow = cursor();
    if constexpr (LaneInput<Parameter>) narrow.bound_columns(narrow_columns);
    return narrow;
  }

  const Operand& operand;
  std::vector<typename Cursor<Parameter>::Held> transposed = decltype(transposed)(operand.columns);
};

/// Runs `Body` over `task` in a loop compiled for `Target`.
template <class Body, class Set, class Target, class... Parameters>
void run_cursors(Range task, CursorSource<Parameters>... sources) {
  // A plain function has two more loops: for rows of one value, and for rows of one width. In those
  // its checks of columns fall away, which would keep the compiler from making vectors.
  constexpr int plain_rows = (0 + ... + PlainRow<Parameters>);
  if constexpr (plain_rows > 0) {
    const auto run_with = [&](auto columns) {
      if (((PlainRow<Parameters> && sources.operand.columns != columns) || ...)) return false;
      Target::run([&]() __attribute__((always_inline)) {
        run_elements<Body, Set>(task, sources.cursor_of_width(as_count(columns))...);
      });
      return true;
    };
    if (run_with(std::integral_constant<Index, 1>{})) return;
    if constexpr (plain_rows > 1) {
      if (run_with(std::max({(PlainRow<Parameters> ? sources.operand.columns : 0)...}))) return;
    }
  }
  if constexpr ((LaneInput<Parameters> || ...)) {
    if (((!LaneInput<Parameters> || sources.operand.columns <= narrow_columns) && ...)) {
      return Target::run([&]() __attribute__((always_inline)) {
        run_elements<Body, Set>(task, sources.narrow_cursor()...);
      });
    }
  }
  Target::run([&]() __attribute__((always_inline)) {
    run_elements<Body, Set>(task, sources.cursor()...);
  });
}

template <class Body, class Set, class Target, class... Parameters, std::size_t... Positions>
void run_task(Range task, [[maybe_unused]] const Operand* operands,
              Signature<Parameters...> /*types*/, std::index_sequence<Positions...> /*positions*/) {
  run_cursors<Body, Set, Target>(task, CursorSource<Parameters>{operands[Positions]}...);
}

/// An element function. `Code` is a class and no template, because GCC would let the linker merge
/// what two files instantiate from templates of one name, even in unnamed namespaces.
template <class Code, bool UsesLanes>
struct ElementFunction {
  /// Its `call` is the user's text, for one instruction set and one meaning of `real`.
  template <class Set, class Real>
  using Body = typename Code::template ScfreeBody<Set, Real>;

  template <class Set, class Real>
  using Parameters = decltype(signature_of(&Body<Set, Real>::call));

  template <class Real, std::size_t ParameterCount>
  static void cpu_task(const void* /*function*/, Range task, const Operand* operands,
                       [[maybe_unused]] std::size_t register_bytes) {
    constexpr std::make_index_sequence<ParameterCount> positions;
    if constexpr (UsesLanes) {
      with_instruction_set(register_bytes, [&]<class Set>(Set /*set*/) {
        run_task<Body<Set, Real>, Set, Set>(task, operands, Parameters<Set, Real>{}, positions);
      });
    } else {
      run_task<Body<Scalar, Real>, Scalar, Baseline>(task, operands, Parameters<Scalar, Real>{},
                                                     positions);
    }
  }

  Source source;
};

template <class Code, class... Values>
SCFREE_DETAIL_INLINE auto call_helper(const Values&... values) {
  return Code::template ScfreeBody<SetOf<Values...>, RealOf<Values...>>::call(values...);
}

/// Clang 14 crashes on a constrained alias in a function's body.
template <class T>
struct ConstantOf {
  static_assert(std::same_as<T, int>, "a Constant is an int");
  using Type = T;
};

}  // namespace scfree::detail

#define SCFREE_DETAIL_UNWRAP(...) __VA_ARGS__

#define SCFREE_DETAIL_DECLARE(kind, name, ...)                                              \
  static const ::scfree::detail::Declaration scfree_declaration_##name(                     \
      ::scfree::detail::latest_declaration, ::scfree::detail::DeclarationKind::kind, #name, \
      {__VA_ARGS__}, __FILE__, __LINE__)

#define SCFREE_DETAIL_TYPE_NAMES                               \
  using real = ScfreeReal;                                     \
  using Real = ::scfree::detail::Varying<real, ScfreeSet>;     \
  using Float = ::scfree::detail::Varying<float, ScfreeSet>;   \
  using Double = ::scfree::detail::Varying<double, ScfreeSet>; \
  using Int = ::scfree::detail::Varying<int, ScfreeSet>;       \
  using UInt = ::scfree::detail::Varying<unsigned, ScfreeSet>; \
  using Long = ::scfree::detail::Varying<long, ScfreeSet>;     \
  using ULong = ::scfree::detail::Varying<unsigned long, ScfreeSet>;

// The names of parameters.hpp that every pattern has, for one instruction set.
#define SCFREE_DETAIL_PARAMETER_NAMES                              \
  template <class T>                                               \
  using Constant = typename ::scfree::detail::ConstantOf<T>::Type; \
  template <class T>                                               \
  using Table = ::scfree::detail::TableView<T>;                    \
  template <class Operation>                                       \
  using Reduce = ::scfree::detail::Totals<Operation, ScfreeSet>;   \
  template <class T>                                               \
  using Sum = Reduce<::scfree::detail::SumOperation<T>>;           \
  template <class T>                                               \
  using Min = Reduce<::scfree::detail::MinOperation<T>>;           \
  template <class T>                                               \
  using Max = Reduce<::scfree::detail::MaxOperation<T>>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations, not expressions.
#define SCFREE_DETAIL_FUNCTION(name, kind, parameter_text, body_text, parameters, ...)            \
  static_assert(sizeof(SCFREE_DETAIL_EXPAND_AND_QUOTE(emit)) > 1,                                 \
                "a macro erases `emit`; with Qt, define QT_NO_EMIT");                             \
  namespace {                                                                                     \
  SCFREE_DETAIL_USER_CLASS(ScfreeFunction_##name, parameter_text body_text) {                     \
    template <class ScfreeSet, class ScfreeReal>                                                  \
    struct ScfreeBody : ::scfree::detail::Vocabulary {                                            \
      SCFREE_DETAIL_TYPE_NAMES                                                                    \
      SCFREE_DETAIL_PARAMETER_NAMES                                                               \
      template <class T>                                                                          \
      using In = ::scfree::detail::Row<const T, ScfreeSet>;                                       \
      template <class T>                                                                          \
      using Out = ::scfree::detail::Row<T, ScfreeSet>;                                            \
      template <class T>                                                                          \
      using InOut = ::scfree::detail::UpdatedRow<T, ScfreeSet>;                                   \
      template <class T>                                                                          \
      using Ends = ::scfree::detail::EndRows<const T, ScfreeSet>;                                 \
      template <class T>                                                                          \
      using Add = ::scfree::detail::EndRows<T, ScfreeSet>;                                        \
      template <class T>                                                                          \
      using Into = ::scfree::detail::LastRow<T, ScfreeSet>;                                       \
      SCFREE_DETAIL_INLINE static void call([[maybe_unused]] const Long& element,                 \
                                            SCFREE_DETAIL_UNWRAP parameters) {                    \
        SCFREE_DETAIL_EXACT __VA_ARGS__                                                           \
      }                                                                                           \
    };                                                                                            \
  };                                                                                              \
  }                                                                                               \
  static const ::scfree::detail::ElementFunction<ScfreeFunction_##name,                           \
                                                 ::scfree::detail::FunctionKind::kind ==          \
                                                     ::scfree::detail::FunctionKind::lanes>       \
      name {                                                                                      \
    {                                                                                             \
      ::scfree::detail::FunctionKind::kind, #name, parameter_text, body_text, __FILE__, __LINE__, \
          ::scfree::detail::latest_declaration, SCFREE_DETAIL_QUOTE(__VA_ARGS__)                  \
    }                                                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)
