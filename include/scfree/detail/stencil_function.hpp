// What SCFREE_STENCIL expands to, the CPU's loop around it, and the arguments of its fields.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include <scfree/detail/binding.hpp>
#include <scfree/detail/element_function.hpp>
#include <scfree/detail/neighbourhood.hpp>
#include <scfree/grid.hpp>

namespace scfree::detail {

template <class Body, class... Parameters>
Signature<Parameters...> stencil_signature_of(void (Body::*)(Parameters...) const);

template <class Parameter>
inline constexpr bool is_reduction = false;
template <class Op, class Set>
inline constexpr bool is_reduction<Totals<Op, Set>> = true;

template <class AnyCursor>
SCFREE_DETAIL_INLINE void begin_row([[maybe_unused]] AnyCursor& cursor) {
  if constexpr (requires { cursor.begin_row(); }) cursor.begin_row();
}

/// `patch` is a copy, which the compiler knows that no store changes.
template <class Body, class Set, bool Emits, class... Cursors>
SCFREE_DETAIL_INLINE void run_sites(const Patch patch, Cursors&&... cursors) {
  for (Index row = patch.rows.begin; row < patch.rows.end; ++row) {
    (begin_row(cursors), ...);
    for (Index column = patch.columns.begin; column < patch.columns.end; column += Set::lanes) {
      const Index emitting = Emits ? std::min<Index>(Set::lanes, patch.columns.end - column) : 0;
      const LiveLanes live{patch.first_live_column - column, patch.columns.end - column};
      const Site site{
          {row * patch.pitch + column, static_cast<int>(emitting), live}, &patch, row, column};
      Body{{{}, &site}}.call(cursors.enter(site)...);
      (cursors.leave(site), ...);
    }
  }
}

template <class Body, class Set, class... Parameters, std::size_t... Positions>
void run_patch(const Patch& patch, [[maybe_unused]] const Operand* operands,
               Signature<Parameters...> /*types*/,
               std::index_sequence<Positions...> /*positions*/) {
  const auto run = [&]<bool Emits>(std::bool_constant<Emits> /*emits*/) {
    Set::run([&]() __attribute__((always_inline)) {
      run_sites<Body, Set, Emits>(patch, Cursor<Parameters>(operands[Positions])...);
    });
  };
  if constexpr ((is_reduction<Parameters> || ...) && !std::same_as<Set, Probing>) {
    if (patch.emits) return run(std::true_type{});
  }
  run(std::false_type{});
}

/// As `ElementFunction`.
template <class Code>
struct StencilFunction {
  template <class Set, class Real>
  using Body = typename Code::template ScfreeBody<Set, Real>;

  template <class Set, class Real>
  using Parameters = decltype(stencil_signature_of(&Body<Set, Real>::call));

  template <class Real, std::size_t ParameterCount>
  static void probe(const Patch& patch, const Operand* operands) {
    run_patch<Body<Probing, Real>, Probing>(patch, operands, Parameters<Probing, Real>{},
                                            std::make_index_sequence<ParameterCount>{});
  }

  template <class Real, std::size_t ParameterCount>
  static void cpu_patch(const Patch& patch, const Operand* operands, std::size_t register_bytes) {
    with_instruction_set(register_bytes, [&]<class Set>(Set /*set*/) {
      run_patch<Body<Set, Real>, Set>(patch, operands, Parameters<Set, Real>{},
                                      std::make_index_sequence<ParameterCount>{});
    });
  }

  Source source;
};

struct GridAccess {
  template <class T>
  static GridData* data(const Grid<T>& grid) {
    return &grid.untyped_.data();
  }
};

template <class T>
struct Binding<Neighbourhood<T, Scalar>> {
  using Value = std::remove_const_t<T>;

  template <class Given>
  static constexpr bool accepts = std::same_as<std::remove_reference_t<Given>, Grid<Value>> ||
                                  (std::is_const_v<T> &&
                                   std::same_as<std::remove_cvref_t<Given>, Grid<Value>>);

  explicit Binding(const Grid<Value>& given) : grid(GridAccess::data(given)) {}
  Argument argument() const {
    return {.role = std::is_const_v<T> ? Role::constant_field : Role::field,
            .type = device_type<Value>(),
            .grid = grid};
  }

  GridData* grid;
};

}  // namespace scfree::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations, not expressions.
#define SCFREE_DETAIL_STENCIL(name, parameter_text, body_text, parameters, ...)            \
  namespace {                                                                              \
  SCFREE_DETAIL_USER_CLASS(ScfreeStencil_##name, parameter_text body_text) {               \
    template <class ScfreeSet, class ScfreeReal>                                           \
    struct ScfreeBody : ::scfree::detail::StencilVocabulary {                              \
      SCFREE_DETAIL_TYPE_NAMES                                                             \
      SCFREE_DETAIL_PARAMETER_NAMES                                                        \
      template <class T>                                                                   \
      using Field = ::scfree::detail::Neighbourhood<T, ScfreeSet>;                         \
      template <class T>                                                                   \
      using In = Field<const T>;                                                           \
      SCFREE_DETAIL_INLINE void call parameters const { SCFREE_DETAIL_EXACT __VA_ARGS__ }  \
    };                                                                                     \
  };                                                                                       \
  }                                                                                        \
  static const ::scfree::detail::StencilFunction<ScfreeStencil_##name> name {              \
    {                                                                                      \
      ::scfree::detail::FunctionKind::stencil, #name, parameter_text, body_text, __FILE__, \
          __LINE__, ::scfree::detail::latest_declaration, SCFREE_DETAIL_QUOTE(__VA_ARGS__) \
    }                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
