#include "patterns/stencil/stencil.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "codegen/failed_check.hpp"
#include "codegen/user_text.hpp"
#include "patterns/stencil/branch_text.hpp"

namespace scfree::detail {
namespace {

constexpr int largest_radius = 1 << 16;

void extend(Axes<int>& reach, const Axes<int>& offset) {
  reach = {std::max(reach.z, std::abs(offset.z)), std::max(reach.y, std::abs(offset.y)),
           std::max(reach.x, std::abs(offset.x))};
}

void extend(Range& planes, Index z) {
  planes = {std::min(planes.begin, z), std::max(planes.end, z + 1)};
}

std::string extents_of(const GridData& grid) {
  return fmt::format("{}", fmt::join(grid.extents(), " x "));
}

}  // namespace

Stencil::Stencil(const Context& context, const StencilLoop& loop, const ParameterList& parameters)
    : loop_(&loop), parameters_(&parameters), branches_(tolerates_any_branch(*loop.source)) {
  check_options();
  for (std::size_t i = 0; i < loop.arguments.size(); ++i) {
    if (parameters_->all()[i].is_field()) add_field(context, i);
  }
  if (fields_.empty()) refuse("has no grid to run on; give it a Field or an In");
  probe();
}

void Stencil::check_options() const {
  const SweepOptions& options = loop_->options;
  if (options.steps < 0) refuse(fmt::format("cannot run for {} steps", options.steps));
  if (radius() < 0 || radius() > largest_radius)
    refuse(fmt::format("cannot have a radius of {}; it is from 0 to {}", radius(), largest_radius));
  if (boundary() < Boundary::fixed || boundary() > Boundary::periodic)
    refuse("needs a boundary that is fixed, clamp or periodic");
}

void Stencil::add_field(const Context& context, std::size_t position) {
  const Parameter& parameter = parameters_->all()[position];
  GridData& grid = *loop_->arguments[position].grid;
  const bool updated = parameter.role == Role::field;
  if (&grid.context() != &context) parameters_->refuse(parameter, "is a grid of another runtime");
  for (const Field& other : fields_) {
    const std::string_view name = parameters_->all()[other.position].name;
    if (other.grid->shape() != grid.shape()) {
      parameters_->refuse(parameter, fmt::format("has {} cells, but that for \"{}\" has {}",
                                                 extents_of(grid), name, extents_of(*other.grid)));
    }
    if (other.grid == &grid && (updated || other.updated))
      parameters_->refuse(
          parameter, fmt::format("is also that for \"{}\"; give each a grid of its own", name));
  }
  fields_.push_back({.position = position, .grid = &grid, .updated = updated, .reach = {}});
}

void Stencil::probe() {
  std::vector<Operand> operands;
  for (const Parameter& parameter : parameters_->all()) {
    operands.push_back(parameters_->operand(operands.size()));
    if (parameter.is_field()) operands.back().values = this;
  }
  Patch cell = blank_patch();
  cell.rows = cell.columns = {0, 1};
  cell.first_live_column = 1;  // Its values are made up.
  cell.branches = &branches_;
  const auto end_path = [&](bool is_cut_short) {
    reads_ = std::max(reads_, std::exchange(reads_on_path_, 0));
    if (std::exchange(reaches_further_late_, false) && is_cut_short)
      refuse("reads ever further while any_lane holds; give the sweep a radius");
  };
  is_partly_probed_ = !branches_.explore([&] { loop_->probe(cell, operands.data()); }, end_path);
  if (is_partly_probed_) note_whole_box();
}

bool Stencil::is_within_radius(std::span<const int> offsets) const {
  const int most = loop_->options.radius.value_or(largest_radius);
  return std::ranges::min(offsets) >= -most && std::ranges::max(offsets) <= most;
}

/// The radius covers the reads that the text shows, and the corners stand for all that is within
/// it.
void Stencil::note_whole_box() {
  for (const std::vector<int>& offsets : literal_reads(*loop_->source)) {
    const bool is_possible = std::ssize(offsets) == shape().dimensions && is_within_radius(offsets);
    if (is_possible) note_offset(fields_.front(), Axes<int>::of(offsets, 0));
  }
  const int most = radius();
  for (Field& field : fields_) {
    for (const int offset : {-most, most})
      note_offset(field, Axes<int>::of(std::vector(shape().dimensions, offset), 0));
  }
}

void Stencil::note_read(std::size_t position, std::span<const int> offsets) {
  ++reads_on_path_;
  if (offsets.empty()) return;
  const auto refuse_read = [&](const std::string& problem) {
    throw CheckError(fmt::format("{} reads {}({}), {}", describe(*loop_->source),
                                 parameters_->all()[position].name, fmt::join(offsets, ", "),
                                 problem));
  };
  if (std::ssize(offsets) != shape().dimensions)
    refuse_read(fmt::format("but a grid of {} cells takes one offset for each axis",
                            extents_of(*fields_.front().grid)));
  if (!is_within_radius(offsets))
    refuse_read(fmt::format("beyond the sweep's radius of {}",
                            loop_->options.radius.value_or(largest_radius)));

  const Axes<int> before = reach_;
  note_offset(*std::ranges::find(fields_, position, &Field::position), Axes<int>::of(offsets, 0));
  reaches_further_late_ |= reach_ != before &&
                           branches_.depth() > BranchExplorer::longest_path / 2 &&
                           !loop_->options.radius;
}

void Stencil::note_offset(Field& field, const Axes<int>& offset) {
  extend(reach_, offset);
  extend(field.reach, offset);
  field.lowest = std::min(field.lowest, offset.z);
  if (offset.y == 0 && offset.x == 0) return;
  field.sideways = true;
  extend(field.sideways_planes, offset.z);
  extend(sideways_planes_, offset.z);
}

void Stencil::check_radius() const {
  if (!loop_->options.radius) refuse("asks for its radius; give the sweep one");
}

void Stencil::check_axis(std::size_t position, int axis) const {
  if (axis >= 0 && axis < shape().dimensions) return;
  refuse(fmt::format("asks for axis {} of \"{}\", whose axes are 0 to {}", axis,
                     parameters_->all()[position].name, shape().dimensions - 1));
}

void Stencil::refuse(const std::string& problem) const {
  throw InputError(fmt::format("{} {}", describe(*loop_->source), problem));
}

Index Stencil::traffic_bytes() const {
  Index bytes = 0;
  for (const Field& field : fields_) bytes += field.grid->value_bytes() * (field.updated ? 2 : 1);
  return bytes;
}

Index Stencil::widest_bytes() const {
  Index bytes = 0;
  for (const Field& field : fields_) bytes = std::max(bytes, field.grid->value_bytes());
  return bytes;
}

bool Stencil::has_reductions() const {
  return std::ranges::count(parameters_->all(), Role::reduction, &Parameter::role) > 0;
}

Patch Stencil::blank_patch() const {
  Patch patch;
  patch.dimensions = shape().dimensions;
  patch.radius = radius();
  std::ranges::copy(fields_.front().grid->extents(), patch.extents.begin());
  return patch;
}

void Stencil::describe_code(Hash& id) const {
  id.add(shape().dimensions, radius(), boundary(), blocks(), reads_, is_partly_probed_);
  for (const Field& field : fields_) {
    id.add(field.reach.z, field.reach.y, field.reach.x, field.lowest, field.sideways_planes.begin,
           field.sideways_planes.end);
  }
}

void note_read(const Operand& field, std::span<const int> offsets) {
  static_cast<Stencil*>(field.values)->note_read(field.position, offsets);
}

void check_radius(const Operand& field) {
  static_cast<const Stencil*>(field.values)->check_radius();
}

void check_axis(const Operand& field, int axis) {
  static_cast<const Stencil*>(field.values)->check_axis(field.position, axis);
}

}  // namespace scfree::detail
