#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <scfree/detail/exact_sum.hpp>
#include <scfree/parameters.hpp>
#include <scfree/range.hpp>

namespace scfree {

/// An array as a block function sees it on the CPU.
template <class T>
struct Rows {
  T* values = nullptr;
  Index rows = 0;
  Index columns = 0;

  /// The row with the global index `row`. Of an `In` or `Out`, use only the task's own rows.
  T* operator[](Index row) const { return values + row * columns; }
};

/// The totals of a `Sum<float>` or `Sum<double>` as a block function sees them on the CPU. Keys are
/// not checked. In reproducible mode the span is empty, and only these functions reach them.
template <class T>
class Sums : public std::span<double> {
 public:
  explicit Sums(const detail::Operand& operand)
      : span(static_cast<double*>(operand.values),
             operand.exact_bytes > 0 ? 0 : static_cast<std::size_t>(operand.rows)),
        operand_(&operand) {}

  /// Adds `value(i)`, a `T`, to the key `first + i`, for each `i` below `count`.
  template <class Value>
  [[gnu::always_inline]] void add_across(Index first, Index count, const Value& value) const {
    if (empty()) {
      auto* exact = static_cast<detail::ExactSum<T>*>(operand_->values) + first;
      for (Index i = 0; i < count; ++i) exact[i].add(T{value(i)});
    } else {
      double* __restrict totals = data() + first;
      for (Index i = 0; i < count; ++i) totals[i] += T{value(i)};
    }
  }
  [[gnu::always_inline]] void add(Index key, T value) const {
    add_across(key, 1, [value](Index /*i*/) { return value; });
  }
  /// Adds all of `values` to one key.
  void add(Index key, std::span<const T> values) const {
    if (!empty()) {
      (*this)[key] += std::transform_reduce(values.begin(), values.end(), 0.0, std::plus{},
                                            [](double value) { return value; });
      return;
    }
    std::array<double, 32> some{};
    for (std::size_t first = 0; first < values.size(); first += some.size()) {
      const std::size_t count = std::min(some.size(), values.size() - first);
      std::copy_n(&values[first], count, some.begin());
      detail::add_exactly(*operand_, key, std::span(some).first(count));
    }
  }

 private:
  const detail::Operand* operand_;
};

namespace detail {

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

}  // namespace detail

/// The expert's way in: code for a whole task, in C++ for a CPU slot, in OpenCL C for a work-group,
/// or both. `Parameters` are those of parameters.hpp, or plain values. See docs/functions.md.
template <class... Parameters>
struct BlockFunction {
  /// Names the loop in errors, and is the function that `opencl` defines.
  std::string name;
  /// The parameters' names, separated by commas.
  std::string parameters;

  /// Runs a task; called from several threads at once. It receives `Rows` for each array, and for
  /// each reduction a span of totals that is this slot's alone, to combine into: for a floating
  /// sum, `Sums`.
  std::function<void(Range task, typename detail::BlockOperand<Parameters>::Type...)> cpu{};

  /// Defines `void name(SCFREE_PARAMETERS)`, which every item of a group calls for each task.
  std::string opencl{};
  /// The work-items that `opencl` needs in a group; 0 if it works with any `SCFREE_GROUP_SIZE`.
  int group_size = 0;
  /// How many elements an item works on at once; tasks are sized to fill the group.
  int elements_per_item = 1;
  /// Local memory that `opencl` uses, through the pointer `scratch`.
  Index scratch_bytes = 0;
  /// If this is more, it gets as much of it as a device has; `SCFREE_SCRATCH_BYTES` says how much.
  Index most_scratch_bytes = 0;
  /// The most registers for an item, where a compiler takes a limit (NVIDIA's); 0 sets none. With
  /// fewer, more groups run at once.
  int registers = 0;
  /// Reproducible mode refuses it unless this is set, to a power of two up to 2048. It promises
  /// that both codes write and emit the same values, if tasks begin on multiples of this.
  Index reproducible_grain = 0;

  /// Where the function is defined, for errors.
  const char* file = __builtin_FILE();
  int line = __builtin_LINE();
};

namespace detail {

template <class... Parameters>
Source source_of(const BlockFunction<Parameters...>& function, const Declaration* declarations) {
  return {function.name, function.parameters, function.opencl,
          function.file, function.line,       declarations};
}

inline std::size_t identity_of(const Source& block) {
  const std::hash<std::string_view> hash;
  return hash(block.name) + 3 * hash(block.parameters) + 5 * hash(block.text);
}

template <class... Parameters>
BlockShape shape_of(const BlockFunction<Parameters...>& function) {
  return {function.group_size,         function.elements_per_item, function.scratch_bytes,
          function.most_scratch_bytes, function.registers,         function.reproducible_grain};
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

}  // namespace detail

}  // namespace scfree
