// How the parameters of a batched function meet the arguments of its kind, and a task's steps.
#pragma once

#include <array>
#include <concepts>
#include <span>
#include <tuple>
#include <utility>

#include <scfree/batch_options.hpp>
#include <scfree/detail/binding.hpp>
#include <scfree/detail/task.hpp>
#include <scfree/shared.hpp>

namespace scfree {
template <class... Parameters>
class TaskKind;
}

namespace scfree::detail {

/// What a parameter gives to a task's preprocess and postprocess, and takes from its submitter.
struct NoTaskPart {
  using Tables = std::tuple<>;
  static std::tuple<> input(const Operand& /*operand*/) { return {}; }
  static std::tuple<> output(const Operand& /*operand*/) { return {}; }
};

template <class Parameter>
struct TaskBinding : Binding<Parameter>, NoTaskPart {
  using Binding<Parameter>::Binding;
};

template <class T, Role ItsRole>
struct ColumnsBinding : NoTaskPart {
  template <class Given>
  static constexpr bool accepts = std::same_as<Given, Columns>;

  explicit ColumnsBinding(Columns given) : columns(given.count) {}
  Argument argument() const { return {ItsRole, device_type<T>(), nullptr, nullptr, columns}; }

  Index columns;
};

template <class T>
struct TaskBinding<Row<const T, Scalar>> : ColumnsBinding<T, Role::in> {
  using ColumnsBinding<T, Role::in>::ColumnsBinding;
  static std::tuple<std::span<T>> input(const Operand& row) {
    return std::span(static_cast<T*>(row.values), static_cast<std::size_t>(row.columns));
  }
};

template <class T>
struct TaskBinding<Row<T, Scalar>> : ColumnsBinding<T, Role::out> {
  using ColumnsBinding<T, Role::out>::ColumnsBinding;
  static std::tuple<std::span<const T>> output(const Operand& row) {
    return std::span(static_cast<const T*>(row.values), static_cast<std::size_t>(row.columns));
  }
};

template <class T>
struct TaskBinding<TableView<T>> : ColumnsBinding<T, Role::table> {
  using ColumnsBinding<T, Role::table>::ColumnsBinding;
  using Tables = std::tuple<Shared<T>>;
};

template <class T>
struct TaskBinding<UpdatedRow<T, Scalar>> {
  static_assert(sizeof(T) == 0, "a batched function has no InOut; give it an In and an Out");
};

template <class Op>
struct TaskBinding<Totals<Op, Scalar>> {
  static_assert(sizeof(Op) == 0,
                "a batched function has no reductions; write an Out, and add it up in postprocess");
};

template <class... Parameters>
using TablesOf =
    decltype(std::tuple_cat(std::declval<typename TaskBinding<Parameters>::Tables>()...));

template <class Step, class Spans>
inline constexpr bool takes_spans = false;
template <class Step, class... Spans>
inline constexpr bool takes_spans<Step, std::tuple<Spans...>> = std::invocable<Step&, Spans&...>;

template <class Preprocess, class Postprocess, class... Parameters>
class TaskOf final : public Task {
 public:
  template <class... Tables>
  TaskOf(Preprocess first, Postprocess last, const Tables&... given)
      : preprocess_(std::move(first)),
        postprocess_(std::move(last)),
        tables_{SharedAccess::bytes(given)...} {
    tables = tables_;
  }

  void preprocess(const Operand* operands) override {
    auto rows = inputs(operands, std::index_sequence_for<Parameters...>{});
    static_assert(takes_spans<Preprocess, decltype(rows)>,
                  "preprocess takes a std::span<T> for each In<T>");
    std::apply(preprocess_, rows);
  }

  void postprocess(const Operand* operands) override {
    auto rows = outputs(operands, std::index_sequence_for<Parameters...>{});
    static_assert(takes_spans<Postprocess, decltype(rows)>,
                  "postprocess takes a std::span<const T> for each Out<T>");
    std::apply(postprocess_, rows);
  }

 private:
  template <std::size_t... Positions>
  static auto inputs([[maybe_unused]] const Operand* operands,
                     std::index_sequence<Positions...> /*positions*/) {
    return std::tuple_cat(TaskBinding<Parameters>::input(operands[Positions])...);
  }
  template <std::size_t... Positions>
  static auto outputs([[maybe_unused]] const Operand* operands,
                      std::index_sequence<Positions...> /*positions*/) {
    return std::tuple_cat(TaskBinding<Parameters>::output(operands[Positions])...);
  }

  Preprocess preprocess_;
  Postprocess postprocess_;
  std::array<const SharedBytes*, std::tuple_size_v<TablesOf<Parameters...>>> tables_;
};

struct BatcherAccess {
  template <class Owner, class... Parameters, class... Given>
  static TaskKind<Parameters...> add_kind(Owner& batcher, TaskFunction function,
                                          Signature<Parameters...> signature,
                                          const Given&... given) {
    static_assert(accepts<TaskBinding, Given...>(signature),
                  "pass one argument for each of the function's parameters: scfree::Columns{n} for "
                  "an In, an Out or a Table, and for anything else its value");
    const auto add_bound = [&](const TaskBinding<Parameters>&... bindings) {
      const std::array<Argument, sizeof...(Parameters)> arguments{bindings.argument()...};
      function.arguments = arguments;
      return TaskKind<Parameters...>(batcher.add_kind(function));
    };
    return add_bound(TaskBinding<Parameters>(given)...);
  }
};

}  // namespace scfree::detail
