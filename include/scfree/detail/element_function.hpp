// What the macros of function.hpp expand to.
#pragma once

#include <cstddef>
#include <utility>

#include <scfree/detail/accessors.hpp>
#include <scfree/detail/declared_names.hpp>
#include <scfree/detail/lane_loop.hpp>
#include <scfree/detail/plain_loop.hpp>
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

/// Calls `visit` with an `OperandOf` each parameter.
template <class... Parameters, class Visitor>
void with_operands(Signature<Parameters...> /*types*/, [[maybe_unused]] const Operand* operands,
                   const Visitor& visit) {
  [&]<std::size_t... Positions>(std::index_sequence<Positions...>) {
    visit(OperandOf<Parameters>{operands[Positions]}...);
  }
  (std::index_sequence_for<Parameters...>{});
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

  template <class Real>
  static void cpu_task(const void* /*function*/, Range task, const Operand* operands,
                       std::size_t register_bytes) {
    if constexpr (UsesLanes) {
      with_instruction_set(register_bytes, [&]<class Set>(Set /*set*/) {
        with_operands(Parameters<Set, Real>{}, operands,
                      [&]<class... All>(const OperandOf<All>&... all) {
                        run_on_lanes<Body<Set, Real>, Set>(task, LaneSource<All>{all.operand}...);
                      });
      });
    } else {
      with_operands(Parameters<Scalar, Real>{}, operands, [&](const auto&... all) {
        run_plain<Body<Scalar, Real>>(task, register_bytes, all...);
      });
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
