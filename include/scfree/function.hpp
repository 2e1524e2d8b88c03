// Code written once, in the common subset of C++ and OpenCL C. Each macro compiles its text for the
// CPU and keeps it for devices. They stand at namespace scope, and what they declare is the
// translation unit's own. docs/functions.md has the language.
#pragma once

#include <scfree/detail/element_function.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations, not expressions.

/// Declares `name`, a function of one element, for `scfree::reduce` or a loop over a mesh.
///
///     SCFREE_FUNCTION(count, (In<int> value, Sum<int> counts), { emit(counts, value[0], 1); });
#define SCFREE_FUNCTION(name, parameters, ...) \
  SCFREE_DETAIL_FUNCTION(name, plain, #parameters, #__VA_ARGS__, parameters, __VA_ARGS__)

/// Like `SCFREE_FUNCTION`, but on the CPU it runs on SIMD lanes: `Float`, `Int` and the other
/// capitalized types hold the values of many elements, and `select` takes the place of a branch.
#define SCFREE_LANE_FUNCTION(name, parameters, ...) \
  SCFREE_DETAIL_FUNCTION(name, lanes, #parameters, #__VA_ARGS__, parameters, __VA_ARGS__)

/// Declares a function of plain values or lanes that later functions may call.
///
///     SCFREE_HELPER(Float, square, (Float x), { return x * x; });
#define SCFREE_HELPER(Result, name, parameters, ...)                                         \
  namespace {                                                                                \
  SCFREE_DETAIL_USER_CLASS(ScfreeHelper_##name, #Result #parameters #__VA_ARGS__) {          \
    template <class ScfreeSet, class ScfreeReal>                                             \
    struct ScfreeBody : ::scfree::detail::Vocabulary {                                       \
      SCFREE_DETAIL_TYPE_NAMES                                                               \
      SCFREE_DETAIL_INLINE static Result call parameters { SCFREE_DETAIL_EXACT __VA_ARGS__ } \
    };                                                                                       \
  };                                                                                         \
  template <class... Values>                                                                 \
  SCFREE_DETAIL_INLINE auto name(const Values&... scfree_values) {                           \
    return ::scfree::detail::call_helper<ScfreeHelper_##name>(scfree_values...);             \
  }                                                                                          \
  }                                                                                          \
  SCFREE_DETAIL_LIST_NAME(                                                                   \
      name, template <class... Values>                                                       \
            SCFREE_DETAIL_INLINE static auto name(const Values&... scfree_values) {          \
              return ::scfree::detail::call_helper<ScfreeHelper_##name>(scfree_values...);   \
            });                                                                              \
  SCFREE_DETAIL_DECLARE(helper, name, #Result " " #name #parameters #__VA_ARGS__,            \
                        SCFREE_DETAIL_QUOTE(Result name parameters __VA_ARGS__))

/// Declares a struct of numbers for arrays, plain values and reductions.
///
///     SCFREE_STRUCT(Sample, { float value; long row; });
#define SCFREE_STRUCT(Name, ...)                                                                 \
  struct Name __VA_ARGS__;                                                                       \
  using ScfreeType_##Name = Name;                                                                \
  [[maybe_unused]] constexpr const char* scfree_struct_name(const Name*) { return #Name; }       \
  SCFREE_DETAIL_LIST_NAME(Name, using Name = ScfreeType_##Name;);                                \
  SCFREE_DETAIL_DECLARE(structure, Name, "typedef struct " #Name " " #__VA_ARGS__ " " #Name ";", \
                        SCFREE_DETAIL_QUOTE(typedef struct Name __VA_ARGS__ Name;))

/// Declares a constant that later functions may name.
///
///     SCFREE_CONSTANT(float, gravity, 9.81f);
#define SCFREE_CONSTANT(Type, name, ...)                                                       \
  constexpr Type name = __VA_ARGS__;                                                           \
  constexpr Type scfree_value_##name = name;                                                   \
  SCFREE_DETAIL_LIST_NAME(name,                                                                \
                          [[maybe_unused]] static constexpr auto name = scfree_value_##name;); \
  SCFREE_DETAIL_DECLARE(                                                                       \
      constant, name,                                                                          \
      ::scfree::detail::constant_text(name, "const " #Type " " #name " = " #__VA_ARGS__ ";",   \
                                      SCFREE_DETAIL_QUOTE(const Type name = __VA_ARGS__;)))

/// Declares an associative and commutative operation on `a` and `b`, for `Reduce<Name>`.
/// `neutral` is a C++ constant that leaves any value unchanged; parenthesize it if it has commas.
///
///     SCFREE_OPERATION(BitwiseOr, uint, 0, { return a | b; });
#define SCFREE_OPERATION(Name, Type, neutral, ...)                                                 \
  namespace {                                                                                      \
  SCFREE_DETAIL_USER_CLASS(ScfreeOperation_##Name, #Type #__VA_ARGS__) {                           \
    struct ScfreeBody : ::scfree::detail::Vocabulary {                                             \
      using Value = Type;                                                                          \
      SCFREE_DETAIL_INLINE static Type combine(Type a, Type b) { SCFREE_DETAIL_EXACT __VA_ARGS__ } \
    };                                                                                             \
  };                                                                                               \
  struct Name : ScfreeOperation_##Name::ScfreeBody {                                               \
    using Total = Value;                                                                           \
    [[maybe_unused]] static constexpr auto kind = ::scfree::detail::OperationKind::user;           \
    [[maybe_unused]] static constexpr std::string_view name = #Name;                               \
    [[maybe_unused]] static constexpr Value identity = neutral;                                    \
  };                                                                                               \
  }                                                                                                \
  SCFREE_DETAIL_DECLARE(operation, Name,                                                           \
                        #Type " " #Name "(" #Type " a, " #Type " b)" #__VA_ARGS__,                 \
                        SCFREE_DETAIL_QUOTE(Type Name(Type a, Type b) __VA_ARGS__))

// NOLINTEND(bugprone-macro-parentheses)
