// A loop without its types: what the templates hand to the compiled library.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <scfree/detail/export.hpp>
#include <scfree/detail/operations.hpp>
#include <scfree/detail/source.hpp>
#include <scfree/detail/untyped_array.hpp>
#include <scfree/fixed_case.hpp>
#include <scfree/range.hpp>
#include <scfree/runtime.hpp>

namespace scfree::detail {

class GridData;
class MeshValues;

enum class Role {
  in,
  out,
  in_out,
  table,
  reduction,
  value,
  // A stencil's grids.
  field,
  constant_field,
  // A mesh's arrays: the element's own row, and the rows of an edge's nodes.
  own_in,
  own_out,
  own_in_out,
  ends,
  add,
  into,
};

/// Whether it is an array of a reduction's or a batch's, with a row for each element.
constexpr bool is_row(Role role) {
  return role == Role::in || role == Role::out || role == Role::in_out;
}
constexpr bool is_output(Role role) { return role == Role::out || role == Role::in_out; }

/// Of the roles of a mesh's arrays.
constexpr bool changes_rows(Role role) { return role != Role::own_in && role != Role::ends; }

/// One argument of a loop.
struct Argument {
  Role role = Role::value;
  DeviceType type;                       ///< Of an array's values, of what is emitted, or its own.
  ArrayState* array = nullptr;           ///< Set if the argument is an `Array`;
  const void* values = nullptr;          ///< else the caller's memory,
  Index value_count = 0;                 ///< which holds this many values or totals.
  const Operation* operation = nullptr;  ///< A reduction's.
  GridData* grid = nullptr;              ///< A field's.
  MeshValues* mesh_array = nullptr;
  Index columns = 1;                    ///< Of a table that is no `Array`.
  std::optional<long double> misfit{};  ///< What was given for a plain value that cannot hold it.
};

/// An argument as one CPU slot sees it. A reduction's rows are its keys, in the slot's own totals.
struct Operand {
  void* values = nullptr;
  Index rows = 0;
  Index columns = 0;
  const Source* function = nullptr;  ///< With `position`, names the parameter in errors.
  int position = 0;
  int exact_bytes = 0;      ///< If its totals are `ExactSum`s, the size of what they add up.
  bool needs_zeros = true;  ///< False for an `Out` that the function is known to overwrite.
  bool keeps_magnitudes =
      false;  ///< Whether no terms of an exact sum may cancel before it has them.
};

/// How a work-group runs a block function.
struct BlockShape {
  int group_size = 0;  ///< 0 leaves it to the runtime.
  int least_group_size = 0;
  int elements_per_item = 1;
  Index scratch_bytes = 0;
  Index scratch_bytes_an_item = 0;
  Index most_scratch_bytes = 0;
  int registers = 0;
  Index reproducible_grain = 0;
  bool overwrites_outputs = false;
  bool rounds_as_written = true;  ///< Of its C++, if it has any.
  const FixedCase* fixed_case = nullptr;
};

struct ReductionLoop {
  /// Runs one task on a CPU slot, with lanes of `register_bytes` where the function has them.
  using CpuTask = void (*)(const void* function, Range task, const Operand* operands,
                           std::size_t register_bytes);

  const Source* source = nullptr;
  DeviceType real;
  const BlockShape* block = nullptr;  ///< Null for an element function.
  const void* function = nullptr;
  CpuTask cpu_task = nullptr;  ///< Null if only devices can run it.
  Index count = 0;
  bool own_rows = false;
  bool compares_arguments = true;  ///< Between ranks.
  std::vector<double> accesses;
  std::span<const Argument> arguments;
};

SCFREE_API void run(Runtime& runtime, const ReductionLoop& loop);

/// For a floating sum whose totals are exact, or whose `key` is out of range.
SCFREE_API void add_exactly(const Operand& reduction, Index key, std::span<const double> values);

/// Calls of these need no `[[unlikely]]`, which to GCC means one time in ten: after twenty such
/// checks it would take the rest of a function for cold, and stop making vectors.
[[noreturn, gnu::cold]] SCFREE_API void throw_key_out_of_range(const Operand& reduction, Index key);

/// What every worker checks as a function runs.
enum class Check {
  column,
  end,
  table_row,
  table_column,
  emitted_value,
  offset,
  offset_count,
  axis
};

/// Throws the `InputError` for a `value` that `limit` does not allow.
[[noreturn, gnu::cold]] SCFREE_API void throw_failed_check(const Operand& argument, Check check,
                                                           Index value, Index limit);

}  // namespace scfree::detail
