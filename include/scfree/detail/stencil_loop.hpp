// A sweep without its types: what the templates hand to the compiled library.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include <scfree/detail/export.hpp>
#include <scfree/detail/loop.hpp>
#include <scfree/sweep_options.hpp>

namespace scfree::detail {

class BranchExplorer;

/// Rows of cells in a CPU slot's own memory. Cells within reach of them, and a set of lanes beyond
/// each row's end, may be read; those lanes may be written too.
struct Patch {
  Index pitch = 0;  ///< Cells from one row to the next.
  Range rows;
  Range columns;
  Index first_live_column = 0;  ///< Those before it have any values.
  bool emits = false;

  int dimensions = 1;
  int radius = 0;
  std::array<Index, 3> extents{};
  /// The coordinates of row 0 and column 0, by axis. They may lie beyond a periodic edge.
  std::array<Index, 3> origin{};

  BranchExplorer* branches = nullptr;  ///< In a probe.
};

/// What `Operand::values` points to for a field: its planes around the patch's, and the new one.
struct FieldPlanes {
  std::byte* const* around = nullptr;
  std::byte* next = nullptr;

  // What the slot reads from the grid next. A little is fetched with each row, so that the memory
  // works while the core does.
  const std::byte* ahead = nullptr;
  Index ahead_bytes = 0;
  Index ahead_stride = 0;
};

struct StencilLoop {
  const Source* source = nullptr;
  DeviceType real;
  /// Calls the function once, and tells the functions below what it does. Cells' values can steer
  /// it only through `any_lane`, whose results the patch's `branches` choose.
  void (*probe)(const Patch& patch, const Operand* operands) = nullptr;
  void (*cpu_patch)(const Patch& patch, const Operand* operands,
                    std::size_t register_bytes) = nullptr;
  SweepOptions options;
  std::span<const Argument> arguments;
};

SCFREE_API void run(Runtime& runtime, const StencilLoop& loop);

/// Each throws `InputError` for what the function may not do.
SCFREE_API void note_read(const Operand& field, std::span<const int> offsets);
SCFREE_API void check_radius(const Operand& field);
SCFREE_API void check_axis(const Operand& field, int axis);
/// The result of the probe's next `any_lane`, whose condition is `own`. It may throw, to end the
/// probe.
SCFREE_API bool choose_branch(BranchExplorer& branches, bool own);

}  // namespace scfree::detail
