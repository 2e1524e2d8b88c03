#pragma once

#include <functional>
#include <string>

#include <scfree/block_operands.hpp>
#include <scfree/detail/block_binding.hpp>
#include <scfree/detail/rounding.hpp>
#include <scfree/fixed_case.hpp>
#include <scfree/parameters.hpp>
#include <scfree/range.hpp>

namespace scfree {

/// The expert's way in: code for a whole task, in C++ for a CPU slot, in OpenCL C for a work-group,
/// or both. `Parameters` are those of parameters.hpp, or plain values. See docs/block-functions.md.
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
  /// A promise that both codes write all of each `Out`, before they read any of it. The runtime
  /// then does not set it to zeros first.
  bool overwrites_outputs = false;
  /// If it also works with a half of `group_size`, a quarter and so on: the smallest of those.
  int least_group_size = 0;
  /// What it needs of `scratch` for each item of the group, beside `scratch_bytes`.
  Index scratch_bytes_an_item = 0;
  /// A test of code like this, which a driver must pass first. It must outlast the runtime.
  const FixedCase* fixed_case = nullptr;

  /// The file that defines the function, for errors,
  const char* file = __builtin_FILE();
  /// and the line.
  int line = __builtin_LINE();
  /// Whether that file's compiler keeps to the arithmetic that reproducible mode needs.
  bool rounds_as_written = detail::rounds_as_written();
};

}  // namespace scfree
