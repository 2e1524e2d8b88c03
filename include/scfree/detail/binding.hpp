// Which arguments each kind of parameter accepts, and their untyped descriptions.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <iterator>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>

#include <scfree/array.hpp>
#include <scfree/detail/accessors.hpp>
#include <scfree/detail/element_function.hpp>
#include <scfree/detail/loop.hpp>

namespace scfree::detail {

struct ArrayAccess {
  template <class T>
  static ArrayState* state(const Array<T>& array) {
    return &array.untyped_.state();
  }
};

/// The integers of one size and sign are one type here, whether spelled `long` or `long long`.
template <class A, class B>
concept SameValue = std::same_as<A, B> ||
    (std::integral<A>&& std::integral<B> && sizeof(A) == sizeof(B) &&
     std::is_signed_v<A> == std::is_signed_v<B>);

template <class Given>
using PointeeOf = std::remove_pointer_t<decltype(std::data(std::declval<Given&>()))>;

/// Contiguous `T` values; writable ones unless `T` is const.
template <class Given, class T>
concept Contiguous = requires(Given& given) {
  std::size(given);
}
&&SameValue<std::remove_const_t<PointeeOf<Given>>, std::remove_const_t<T>> &&
    (std::is_const_v<T> || !std::is_const_v<PointeeOf<Given>>);

/// An `Array` of `T` values; a writable one unless `T` is const.
template <class Given, class T>
concept ArrayOf = std::same_as<std::remove_reference_t<Given>, Array<T>> ||
    (std::is_const_v<T> &&
     (std::same_as<std::remove_cvref_t<Given>, Array<T>> ||
      std::same_as<std::remove_cvref_t<Given>, Array<std::remove_const_t<T>>>));

/// `given`, if it is a number beyond the range of `T`.
template <class T, class Given>
std::optional<long double> misfit_in(const Given& given) {
  if constexpr (Number<T> && std::convertible_to<const Given&, long double>) {
    using Limits = std::numeric_limits<T>;
    const auto exact = static_cast<long double>(given);
    if (std::isfinite(exact) && (exact < Limits::lowest() || exact > Limits::max())) return exact;
  }
  return std::nullopt;
}

/// Binds a plain value, converted to the parameter's type.
template <class Parameter>
struct Binding {
  template <class Given>
  static constexpr bool accepts =
      std::convertible_to<Given, Parameter> &&
      !(std::integral<Parameter> && std::floating_point<std::remove_cvref_t<Given>>);

  template <class Given>
  explicit Binding(const Given& given)
      : misfit(misfit_in<Parameter>(given)),
        value(misfit ? Parameter{} : static_cast<Parameter>(given)) {}
  Argument argument() const {
    return {.type = device_type<Parameter>(), .values = &value, .value_count = 1, .misfit = misfit};
  }

  std::optional<long double> misfit;
  Parameter value;
};

template <class T, Role ItsRole>
struct ArrayBinding {
  template <class Given>
  static constexpr bool accepts = ArrayOf<Given, T> || Contiguous<Given, T>;

  template <class Given>
  explicit ArrayBinding(Given& given) {
    if constexpr (ArrayOf<Given, T>) {
      bound.array = ArrayAccess::state(given);
    } else {
      bound.values = std::data(given);
      bound.value_count = std::ssize(given);
    }
  }
  Argument argument() const { return bound; }

  Argument bound{ItsRole, device_type<std::remove_const_t<T>>()};
};

template <class T>
struct Binding<Row<T, Scalar>> : ArrayBinding<T, std::is_const_v<T> ? Role::in : Role::out> {
  using ArrayBinding<T, std::is_const_v<T> ? Role::in : Role::out>::ArrayBinding;
};

template <class T>
struct Binding<UpdatedRow<T, Scalar>> : ArrayBinding<T, Role::in_out> {
  using ArrayBinding<T, Role::in_out>::ArrayBinding;
};

template <class T>
struct Binding<TableView<T>> : ArrayBinding<const T, Role::table> {
  using ArrayBinding<const T, Role::table>::ArrayBinding;
};

/// Binds a reduction's totals: a contiguous range of them, or a single variable.
template <class Op>
struct Binding<Totals<Op, Scalar>> {
  using Total = typename Op::Total;
  static_assert(sizeof(Total) % sizeof(int) == 0, "a reduction's totals fill whole 32-bit words");

  template <class Given>
  static constexpr bool accepts = Contiguous<Given, Total> ||
                                  (std::is_lvalue_reference_v<Given> &&
                                   !std::is_const_v<std::remove_reference_t<Given>> &&
                                   SameValue<std::remove_reference_t<Given>, Total>);

  template <class Given>
  explicit Binding(Given& given) {
    if constexpr (Contiguous<Given, Total>) {
      bound.values = std::data(given);
      bound.value_count = std::ssize(given);
    } else {
      bound.values = &given;
      bound.value_count = 1;
    }
    bound.operation = &untyped_operation<Op>;
  }
  Argument argument() const { return bound; }

  Argument bound{Role::reduction, device_type<typename Op::Value>()};
};

// `Binder` is `Binding`, or what a pattern has in its place.
template <template <class> class Binder, class... Given, class... Parameters>
constexpr bool accepts(Signature<Parameters...> /*signature*/) {
  if constexpr (sizeof...(Given) == sizeof...(Parameters)) {
    return (Binder<Parameters>::template accepts<Given> && ...);
  } else {
    return false;
  }
}

/// Whether a function's `real` is `double`, from its parameters with either meaning: some parameter
/// is of `real`, and none of those is given floats.
template <template <class> class Binder, class... Given, class... Singles, class... Doubles>
constexpr bool wants_doubles(Signature<Singles...> /*singles*/, Signature<Doubles...> doubles) {
  if constexpr (accepts<Binder, Given...>(doubles)) {
    return (!std::same_as<Singles, Doubles> || ...) &&
           !((std::same_as<Doubles, double> && std::same_as<Singles, float> &&
              std::same_as<std::remove_cvref_t<Given>, float>) ||
             ...);
  } else {
    return false;
  }
}

/// What `real` means in `Function` when it is given these arguments.
template <class Function, template <class> class Binder, class... Given>
using RealFor = std::conditional_t<wants_doubles<Binder, Given...>(
                                       typename Function::template Parameters<Scalar, float>{},
                                       typename Function::template Parameters<Scalar, double>{}),
                                   double, float>;

/// `Position` counts from 1, or is 0 if the argument suits. A message cannot be composed.
template <std::size_t Position>
constexpr void check_argument() {
#define SCFREE_DETAIL_REFUSE(condition, which)                                                     \
  static_assert(                                                                                   \
      !(condition),                                                                                \
      "the argument for the function's " which                                                     \
      " parameter does not suit it. In<T>, Out<T>, "                                               \
      "InOut<T> and Table<T> take an Array<T> or contiguous T values; in a stencil, Field<T> and " \
      "In<T> take a Grid<T>. On a mesh, Ends<T>, Add<T> and Into<T> take Nodes<T> in a loop over " \
      "edges, and In<T>, Out<T> and InOut<T> take the Nodes<T> or Edges<T> that the loop is "      \
      "over. "                                                                                     \
      "Sum<float> and Sum<double> take doubles, and sums of integers take 64-bit integers; "       \
      "Min<T> "                                                                                    \
      "and Max<T> take T; an integer takes no floating value")
  SCFREE_DETAIL_REFUSE(Position == 1, "first");
  SCFREE_DETAIL_REFUSE(Position == 2, "second");
  SCFREE_DETAIL_REFUSE(Position == 3, "third");
  SCFREE_DETAIL_REFUSE(Position == 4, "fourth");
  SCFREE_DETAIL_REFUSE(Position == 5, "fifth");
  SCFREE_DETAIL_REFUSE(Position == 6, "sixth");
  SCFREE_DETAIL_REFUSE(Position == 7, "seventh");
  SCFREE_DETAIL_REFUSE(Position == 8, "eighth");
  SCFREE_DETAIL_REFUSE(Position > 8, "ninth or a later");
#undef SCFREE_DETAIL_REFUSE
}

template <bool... Suits>
constexpr std::size_t first_unsuitable() {
  std::size_t position = 0;
  return ((++position, !Suits) || ...) ? position : 0;
}

/// Binds the arguments, and runs `loop` with them on `owner`, a runtime or a mesh.
template <template <class> class Binder = Binding, class Owner, class Loop, class... Parameters,
          class... Given>
void bind_and_run(Owner& owner, [[maybe_unused]] Loop loop, Signature<Parameters...> /*signature*/,
                  Given&&... given) {
  static_assert(sizeof...(Given) == sizeof...(Parameters),
                "pass one argument for each of the function's parameters");
  if constexpr (accepts<Binder, Given...>(Signature<Parameters...>{})) {
    const auto run_bound = [&](const Binder<Parameters>&... bindings) {
      const std::array<Argument, sizeof...(Parameters)> arguments{bindings.argument()...};
      loop.arguments = arguments;
      run(owner, loop);
    };
    run_bound(Binder<Parameters>(given)...);
  } else if constexpr (sizeof...(Given) == sizeof...(Parameters)) {
    check_argument<first_unsuitable<Binder<Parameters>::template accepts<Given>...>()>();
  }
}

}  // namespace scfree::detail
