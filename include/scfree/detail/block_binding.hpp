// How a block function's parameters reach its C++, and how the runtime is told of it.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <scfree/block_operands.hpp>
#include <scfree/parameters.hpp>

namespace scfree {
template <class... Parameters>
struct BlockFunction;
}

namespace scfree::detail {

/// What a block function's C++ receives for `Parameter`, and how that is made.
template <class Parameter>
struct BlockOperand {
  using Value = Parameter;
  using Type = Parameter;
  static Type from(const Operand& operand) { return *static_cast<const Type*>(operand.values); }
};
template <class T>
struct BlockOperand<Row<T, Scalar>> {
  using Value = std::remove_const_t<T>;
  using Type = Rows<T>;
  static Type from(const Operand& operand) {
    return {static_cast<T*>(operand.values), operand.rows, operand.columns};
  }
};
template <class T>
struct BlockOperand<UpdatedRow<T, Scalar>> : BlockOperand<Row<T, Scalar>> {};
template <class T>
struct BlockOperand<TableView<T>> : BlockOperand<Row<const T, Scalar>> {};
template <class Op>
struct BlockOperand<Totals<Op, Scalar>> {
  using Value = typename Op::Value;
  using Type = std::span<typename Op::Total>;
  static Type from(const Operand& operand) {
    return {static_cast<typename Op::Total*>(operand.values),
            static_cast<std::size_t>(operand.rows)};
  }
};

template <FloatingSum Op>
struct BlockOperand<Totals<Op, Scalar>> {
  using Value = typename Op::Value;
  using Type = Sums<Value>;
  static Type from(const Operand& operand) { return Type(operand); }
};

/// What `real` means in a block function's OpenCL C: `double` if any parameter holds doubles.
template <class... Parameters>
using BlockReal =
    std::conditional_t<(std::is_same_v<typename BlockOperand<Parameters>::Value, double> || ...),
                       double, float>;

template <class... Parameters>
Source source_of(const BlockFunction<Parameters...>& function, const Declaration* declarations) {
  return {FunctionKind::block, function.name, function.parameters, function.opencl,
          function.file,       function.line, declarations};
}

template <class... Parameters>
BlockShape shape_of(const BlockFunction<Parameters...>& function) {
  return {function.group_size,
          function.least_group_size,
          function.elements_per_item,
          function.scratch_bytes,
          function.scratch_bytes_an_item,
          function.most_scratch_bytes,
          function.registers,
          function.reproducible_grain,
          function.overwrites_outputs,
          function.rounds_as_written || !function.cpu,
          function.fixed_case};
}

/// The `ReductionLoop::CpuTask` of a block function.
template <class... Parameters>
void run_block(const void* function, Range task, [[maybe_unused]] const Operand* operands,
               std::size_t /*register_bytes*/) {
  [&]<std::size_t... Positions>(std::index_sequence<Positions...> /*positions*/) {
    static_cast<const BlockFunction<Parameters...>*>(function)->cpu(
        task, BlockOperand<Parameters>::from(operands[Positions])...);
  }
  (std::index_sequence_for<Parameters...>{});
}

}  // namespace scfree::detail
