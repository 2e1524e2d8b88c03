#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <scfree/detail/stencil_loop.hpp>

#include "engine/parameter_list.hpp"
#include "patterns/stencil/branch_explorer.hpp"
#include "patterns/stencil/grid_data.hpp"

namespace scfree::detail {

/// A grid as a stencil's parameter, and the cells that the stencil reads of it.
struct Field {
  std::size_t position = 0;  ///< Among the parameters.
  GridData* grid = nullptr;
  bool updated = false;

  Axes<int> reach;              ///< The furthest offset along each axis, either way.
  int lowest = 0;               ///< The least offset along z, or 0.
  bool sideways = false;        ///< Whether some offset along y or x is not 0,
  Range sideways_planes{0, 1};  ///< and their offsets along z, with 0.
};

/// A sweep's function and arguments, checked against each other.
class Stencil {
 public:
  /// Throws `InputError`.
  Stencil(const Context& context, const StencilLoop& loop, const ParameterList& parameters);

  const StencilLoop& loop() const { return *loop_; }
  const ParameterList& parameters() const { return *parameters_; }
  const std::vector<Field>& fields() const { return fields_; }
  const GridShape& shape() const { return fields_.front().grid->shape(); }
  int radius() const {
    return loop_->options.radius.value_or(std::max({reach_.z, reach_.y, reach_.x}));
  }
  Boundary boundary() const { return loop_->options.boundary; }
  bool periodic() const { return boundary() == Boundary::periodic; }

  /// The furthest of any field.
  const Axes<int>& reach() const { return reach_; }
  Range sideways_planes() const { return sideways_planes_; }
  /// Whether it has paths that the probe has not taken, so that its reads must be checked.
  bool is_partly_probed() const { return is_partly_probed_; }
  /// How many values the function reads for a cell.
  Index reads() const { return reads_; }
  /// What a pass reads and writes for each cell, and the size of the widest value.
  Index traffic_bytes() const;
  Index widest_bytes() const;

  bool has_reductions() const;
  /// Whether a pass may take several steps.
  bool blocks() const { return loop_->options.steps > 1; }
  /// `layers`, and those that `steps` steps of them depend on.
  Range with_halos(Range layers, Index steps) const {
    return widen(layers, steps * reach_.z, shape().extents.z, periodic());
  }
  /// A patch that has only what is known of the whole grid.
  Patch blank_patch() const;
  /// Adds what a kernel's source depends on, beside the function and its arguments' shapes.
  void describe_code(Hash& id) const;

  /// For the functions of these names in stencil_loop.hpp.
  void note_read(std::size_t position, std::span<const int> offsets);
  void check_radius() const;
  void check_axis(std::size_t position, int axis) const;

  /// Throws `InputError`, with the function's name and place before `problem`.
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  void check_options() const;
  void add_field(const Context& context, std::size_t position);
  void probe();
  void note_offset(Field& field, const Axes<int>& offset);
  void note_whole_box();
  bool is_within_radius(std::span<const int> offsets) const;

  const StencilLoop* loop_;
  const ParameterList* parameters_;
  std::vector<Field> fields_;
  Axes<int> reach_;
  Range sideways_planes_{0, 1};
  Index reads_ = 0;
  bool is_partly_probed_ = false;

  // Of the probe.
  BranchExplorer branches_;
  Index reads_on_path_ = 0;
  bool reaches_further_late_ = false;  // In the second half of a path that is too long.
};

}  // namespace scfree::detail
