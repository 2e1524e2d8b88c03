// The stencil pattern: every cell of a grid gets a new value from the old ones around it.
#pragma once

#include <concepts>
#include <utility>

#include <scfree/detail/binding.hpp>
#include <scfree/detail/stencil_function.hpp>
#include <scfree/function.hpp>
#include <scfree/grid.hpp>
#include <scfree/runtime.hpp>
#include <scfree/sweep_options.hpp>

/// Declares `name`, the update of one cell, for `scfree::sweep`. It runs on lanes, as a
/// `SCFREE_LANE_FUNCTION` does. docs/stencils.md has its language.
///
///     SCFREE_STENCIL(smooth, (Field<real> u), { next(u) = (u(-1) + u(0) + u(1)) / 3; });
#define SCFREE_STENCIL(name, parameters, ...) \
  SCFREE_DETAIL_STENCIL(name, #parameters, #__VA_ARGS__, parameters, __VA_ARGS__)

namespace scfree {

/// Applies `stencil` to every cell, `options.steps` times, on all of the runtime's workers. There
/// is one argument for each of its parameters:
///
/// - `Field<T>`, which it updates, and `In<T>`, which it only reads: a `Grid<T>`. All have the same
///   extents.
/// - a table, a reduction or a value: as for `reduce`. Only the last step emits.
///
/// One call of many steps is several times as fast as many calls of one. A read beyond the radius
/// throws `InputError` before any cell changes. In a cluster this is collective.
template <class Code, class... Arguments>
void sweep(Runtime& runtime, const detail::StencilFunction<Code>& stencil,
           const SweepOptions& options, Arguments&&... arguments) {
  using Function = detail::StencilFunction<Code>;
  using Real = detail::RealFor<Function, detail::Binding, Arguments...>;
  const detail::StencilLoop loop{
      .source = &stencil.source,
      .real = detail::device_type<Real>(),
      .probe = &Function::template probe<Real, sizeof...(Arguments)>,
      .cpu_patch = &Function::template cpu_patch<Real, sizeof...(Arguments)>,
      .options = options,
      .arguments = {},
  };
  detail::bind_and_run(runtime, loop,
                       typename Function::template Parameters<detail::Scalar, Real>{},
                       std::forward<Arguments>(arguments)...);
}

/// The same with only a number of steps. Its type is deduced, so that `{}` stays the options.
template <class Code, std::integral Steps, class... Arguments>
void sweep(Runtime& runtime, const detail::StencilFunction<Code>& stencil, Steps steps,
           Arguments&&... arguments) {
  sweep(runtime, stencil, SweepOptions{static_cast<Index>(steps)},
        std::forward<Arguments>(arguments)...);
}

}  // namespace scfree
