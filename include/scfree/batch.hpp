// Batched tasks: many small ones, each with a preprocess, a compute step and a postprocess.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>

#include <scfree/batch_options.hpp>
#include <scfree/block_function.hpp>
#include <scfree/detail/export.hpp>
#include <scfree/detail/task_binding.hpp>
#include <scfree/function.hpp>
#include <scfree/runtime.hpp>
#include <scfree/shared.hpp>

namespace scfree {

/// Runs tasks on this rank's workers while the caller goes on. Any thread may use it. From a
/// `submit` until the next `wait` it has the runtime to itself, as a loop does.
///
/// The first exception in a task or on a device ends it: tasks that have not begun are dropped, and
/// every `wait`, and every `submit` but those of tasks, throws that exception.
class SCFREE_API Batcher {
 public:
  /// Throws `InputError` for a bad option.
  explicit Batcher(Runtime& runtime, const BatchOptions& options = {});
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;
  /// Finishes the tasks, unless an exception is leaving its scope: it then drops those not begun.
  ~Batcher();

  /// Submits a task that has no compute step, for a CPU thread.
  template <std::invocable Step>
  void submit(Step step) {
    const auto nothing = [] {};
    submit_plain(
        std::make_unique<detail::TaskOf<Step, decltype(nothing)>>(std::move(step), nothing));
  }

  /// Returns when no task is unfinished, those that tasks have submitted included.
  void wait();

 private:
  friend struct detail::BatcherAccess;

  void submit_plain(std::unique_ptr<detail::Task> task);
  detail::UntypedKind add_kind(const detail::TaskFunction& function);

  std::shared_ptr<detail::Dispatcher> dispatcher_;
  int exceptions_at_first_;
};

/// The tasks of one function at one set of sizes, which are batched together. `task_kind` makes
/// one.
template <class... Parameters>
class TaskKind {
 public:
  /// Submits a task. `preprocess` gets a `std::span<T>` of zeros to fill for each `In<T>`. After
  /// the function has run, `postprocess` gets a `std::span<const T>` for each `Out<T>`. Both run on
  /// CPU threads, beside those of other tasks. `tables` has a `Shared<T>` for each `Table<T>`.
  ///
  /// It waits while `BatchOptions::most_unfinished` tasks are unfinished, unless a task calls it.
  template <class Preprocess, class Postprocess, class... Tables>
  void submit(Preprocess preprocess, Postprocess postprocess, const Tables&... tables) const {
    static_assert(std::same_as<std::tuple<Tables...>, detail::TablesOf<Parameters...>>,
                  "after its two steps, a task takes a Shared<T> for each Table<T>");
    untyped_.submit(std::make_unique<detail::TaskOf<Preprocess, Postprocess, Parameters...>>(
        std::move(preprocess), std::move(postprocess), tables...));
  }

 private:
  friend struct detail::BatcherAccess;

  explicit TaskKind(detail::UntypedKind untyped) : untyped_(std::move(untyped)) {}

  detail::UntypedKind untyped_;
};

/// A kind of task whose compute step is one call of `function`, on one work-item of a device. There
/// is one argument for each of its parameters: `Columns` for an `In`, an `Out` or a `Table`, and
/// for anything else the value. The function's `real` is what `task_kind<float>` or
/// `task_kind<double>` says; by default `double`, if a parameter is of `real`.
template <class Wanted = void, class Code, bool UsesLanes, class... Arguments>
auto task_kind(Batcher& batcher, const detail::ElementFunction<Code, UsesLanes>& function,
               const Arguments&... arguments) {
  using Function = detail::ElementFunction<Code, UsesLanes>;
  using Single = typename Function::template Parameters<detail::Scalar, float>;
  using Double = typename Function::template Parameters<detail::Scalar, double>;
  using Usual = std::conditional_t<std::same_as<Single, Double>, float, double>;
  using Real = std::conditional_t<std::is_void_v<Wanted>, Usual, Wanted>;
  static_assert(std::same_as<Real, float> || std::same_as<Real, double>, "real is float or double");
  return detail::BatcherAccess::add_kind(
      batcher,
      {.source = &function.source,
       .real = detail::device_type<Real>(),
       .cpu_task = &Function::template cpu_task<Real>},
      typename Function::template Parameters<detail::Scalar, Real>{}, arguments...);
}

/// The same with a block function, which is called for one task at a time, as its element 0: on a
/// device, by a whole work-group. It may name what the calling file has declared.
template <class... Parameters, class... Arguments>
static TaskKind<Parameters...> task_kind(Batcher& batcher,
                                         const BlockFunction<Parameters...>& function,
                                         const Arguments&... arguments) {
  const detail::Source source = detail::source_of(function, detail::latest_declaration);
  const detail::BlockShape shape = detail::shape_of(function);
  return detail::BatcherAccess::add_kind(
      batcher,
      {.source = &source,
       .real = detail::device_type<detail::BlockReal<Parameters...>>(),
       .block = &shape,
       .function = std::make_shared<const BlockFunction<Parameters...>>(function),
       .cpu_task = function.cpu ? &detail::run_block<Parameters...> : nullptr},
      detail::Signature<Parameters...>{}, arguments...);
}

}  // namespace scfree
