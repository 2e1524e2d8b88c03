// The generalized reduction: `totals[key] = totals[key] op value` for what each element emits.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

#include <scfree/block_function.hpp>
#include <scfree/detail/binding.hpp>
#include <scfree/function.hpp>
#include <scfree/range.hpp>
#include <scfree/reduce_options.hpp>
#include <scfree/runtime.hpp>

namespace scfree {
namespace detail {

template <class Function, class... Arguments>
void reduce_elements(Runtime& runtime, const Function& function, const ReduceOptions& options,
                     bool compares_arguments, Arguments&&... arguments) {
  using Real = RealFor<Function, Binding, Arguments...>;
  const ReductionLoop loop{
      .source = &function.source,
      .real = device_type<Real>(),
      .cpu_task = &Function::template cpu_task<Real>,
      .count = options.count,
      .own_rows = options.own_rows,
      .compares_arguments = compares_arguments,
      .accesses = options.accesses,
      .arguments = {},
  };
  bind_and_run(runtime, loop, typename Function::template Parameters<Scalar, Real>{},
               std::forward<Arguments>(arguments)...);
}

}  // namespace detail

/// Runs `function` for the elements 0 to `count` - 1, on all of the runtime's workers, and returns
/// when the results are in place. There is one argument for each of the function's parameters:
///
/// - `In<T>`, `Out<T>`, `InOut<T>`: an `Array<T>` of `count` rows, or `count` contiguous values.
/// - `Table<T>`: an `Array<T>`, or contiguous values as one column.
/// - a reduction: its totals, as contiguous values or one variable. What they hold takes part once.
/// - anything else: a value.
///
/// The function's `real` is `double`, unless a parameter of `real` is given floats or there is
/// none. If the loop throws, the totals are unchanged and the outputs unspecified.
///
/// In a cluster this is collective: every rank passes the same arguments, runs its part of the
/// elements, and gets the whole result. If it throws on one rank, it throws on all.
template <class Code, bool UsesLanes, std::integral Count, class... Arguments>
void reduce(Runtime& runtime, const detail::ElementFunction<Code, UsesLanes>& function, Count count,
            Arguments&&... arguments) {
  reduce(runtime, function, ReduceOptions{static_cast<Index>(count)},
         std::forward<Arguments>(arguments)...);
}

/// The same with options.
template <class Code, bool UsesLanes, class... Arguments>
void reduce(Runtime& runtime, const detail::ElementFunction<Code, UsesLanes>& function,
            const ReduceOptions& options, Arguments&&... arguments) {
  detail::reduce_elements(runtime, function, options, !options.own_rows,
                          std::forward<Arguments>(arguments)...);
}

/// The same loop around a block function, which may name whatever the calling file has declared
/// with the macros of function.hpp. That is why each file has its own copy of this template.
template <class... Parameters, class... Arguments>
static void reduce(Runtime& runtime, const BlockFunction<Parameters...>& function,
                   const ReduceOptions& options, Arguments&&... arguments) {
  const detail::Source source = detail::source_of(function, detail::latest_declaration);
  const detail::BlockShape shape = detail::shape_of(function);
  const detail::ReductionLoop loop{
      .source = &source,
      .real = detail::device_type<detail::BlockReal<Parameters...>>(),
      .block = &shape,
      .function = &function,
      .cpu_task = function.cpu ? &detail::run_block<Parameters...> : nullptr,
      .count = options.count,
      .own_rows = options.own_rows,
      .compares_arguments = !options.own_rows,
      .accesses = options.accesses,
      .arguments = {},
  };
  detail::bind_and_run(runtime, loop, detail::Signature<Parameters...>{},
                       std::forward<Arguments>(arguments)...);
}

/// The same with only a count.
template <class... Parameters, std::integral Count, class... Arguments>
static void reduce(Runtime& runtime, const BlockFunction<Parameters...>& function, Count count,
                   Arguments&&... arguments) {
  reduce(runtime, function, ReduceOptions{static_cast<Index>(count)},
         std::forward<Arguments>(arguments)...);
}

}  // namespace scfree
