// Which arguments a loop over a mesh accepts, and how it is put together from them.
#pragma once

#include <type_traits>
#include <utility>

#include <scfree/detail/binding.hpp>
#include <scfree/detail/edge_loop.hpp>
#include <scfree/mesh.hpp>

namespace scfree::detail {

/// The columns of `Given` if it is a `MeshArray`, and else 0.
template <class Given>
inline constexpr int columns_in = 0;
template <Location Where, class T, int Columns>
inline constexpr int columns_in<MeshArray<Where, T, Columns>> = Columns;

template <class Given, Location Where, class T>
inline constexpr bool holds = false;
template <Location Where, class Held, int Columns, class T>
inline constexpr bool holds<MeshArray<Where, Held, Columns>, Where, T> = SameValue<Held, T>;

template <Location Where, class T, Role ItsRole>
struct MeshArrayBinding {
  template <class Given>
  static constexpr bool accepts = holds<std::remove_cvref_t<Given>, Where, T> &&
                                  (!changes_rows(ItsRole) ||
                                   !std::is_const_v<std::remove_reference_t<Given>>);

  template <class Given>
  explicit MeshArrayBinding(Given& given) {
    bound.mesh_array = &MeshAccess::untyped(given).values();
  }
  Argument argument() const { return bound; }

  Argument bound{ItsRole, device_type<T>()};
};

/// What binds `Parameter` in a loop over `Where`.
template <Location Where, class Parameter>
struct MeshBinder {
  using Type = Binding<Parameter>;
};
template <Location Where, OwnRow Parameter>
struct MeshBinder<Where, Parameter> {
  using Traits = RowTraits<Parameter>;
  using Type = MeshArrayBinding<Where, typename Traits::Value,
                                !Traits::writes ? Role::own_in
                                : Traits::reads ? Role::own_in_out
                                                : Role::own_out>;
};
template <class T>
struct MeshBinder<Location::edges, EndRows<T, Scalar>> {
  using Type = MeshArrayBinding<Location::nodes, std::remove_const_t<T>,
                                std::is_const_v<T> ? Role::ends : Role::add>;
};
template <class T>
struct MeshBinder<Location::edges, LastRow<T, Scalar>> {
  using Type = MeshArrayBinding<Location::nodes, T, Role::into>;
};

/// Whether every end of an edge must run it, as `gathering_ends` says for devices.
template <class Parameter>
inline constexpr bool for_every_end = false;
template <OwnRow Parameter>
inline constexpr bool for_every_end<Parameter> = RowTraits<Parameter>::writes;
template <class T, class Set>
inline constexpr bool for_every_end<EndRows<T, Set>> = !std::is_const_v<T>;

/// A loop over `Where` whose arguments have `Columns`.
template <Location Where, int Arity, int... Columns>
struct MeshLoopShape {
  template <class Parameter>
  using Binder = typename MeshBinder<Where, Parameter>::Type;

  template <class Body, class Set, class Target, class... Parameters, std::size_t... Positions>
  static void run_task(const PartView& part, Range task, [[maybe_unused]] const Operand* operands,
                       Signature<Parameters...> /*types*/,
                       std::index_sequence<Positions...> /*positions*/) {
    Target::run([&]() __attribute__((always_inline)) {
      if constexpr (Where == Location::nodes) {
        run_nodes<Body, Set>(part, task, NodeCursor<Parameters, Columns>(operands[Positions])...);
      } else {
        constexpr int ends = (for_every_end<Parameters> || ...) ? Arity : 1;
        run_blocks<Body, Set, Arity>(
            part, task, std::make_integer_sequence<int, ends>{},
            EdgeCursor<Parameters, Columns, Arity>(operands[Positions])...);
      }
    });
  }

  template <class Code, bool UsesLanes, class Real>
  static void cpu_task(const PartView& part, Range task, const Operand* operands,
                       [[maybe_unused]] std::size_t register_bytes) {
    using Function = ElementFunction<Code, UsesLanes>;
    const auto run_on = [&]<class Set, class Target>(Set /*set*/, Target /*target*/) {
      run_task<typename Function::template Body<Set, Real>, Set, Target>(
          part, task, operands, typename Function::template Parameters<Set, Real>{},
          std::make_index_sequence<sizeof...(Columns)>{});
    };
    if constexpr (UsesLanes) {
      with_instruction_set(register_bytes,
                           [&]<class Set>(Set set) { run_on(OneRegister<Set>{}, set); });
    } else {
      run_on(Scalar{}, Baseline{});
    }
  }
};

template <Location Where, int Arity, class Code, bool UsesLanes, class... Given>
void run_over(const Mesh<Arity>& mesh, const ElementFunction<Code, UsesLanes>& function,
              Given&&... given) {
  using Function = ElementFunction<Code, UsesLanes>;
  using Shape = MeshLoopShape<Where, Arity, columns_in<std::remove_cvref_t<Given>>...>;
  using Real = RealFor<Function, Shape::template Binder, Given...>;
  using Parameters = typename Function::template Parameters<Scalar, Real>;
  MeshLoop loop{
      .source = &function.source, .real = device_type<Real>(), .over = Where, .arguments = {}};
  // Arguments that do not suit get one message from `bind_and_run`, and none from the cursors.
  if constexpr (accepts<Shape::template Binder, Given...>(Parameters{}))
    loop.cpu_task = &Shape::template cpu_task<Code, UsesLanes, Real>;
  bind_and_run<Shape::template Binder>(MeshAccess::untyped(mesh), loop, Parameters{},
                                       std::forward<Given>(given)...);
}

}  // namespace scfree::detail
