#include "patterns/stencil/grid_sample.hpp"

#include <algorithm>
#include <array>

#include "patterns/stencil/sweep.hpp"

namespace scfree::detail {
namespace {

/// The layers of this rank's whose halos for `steps` it has too.
Range self_contained(const Stencil& stencil, Index steps) {
  const Range slab = stencil.fields().front().grid->slab();
  if (slab == stencil.shape().layers()) return slab;
  const Range needed = stencil.with_halos(slab, steps);
  const Index depth = steps * stencil.reach().z;
  return {slab.begin + (needed.begin < slab.begin ? depth : 0),
          slab.end - (needed.end > slab.end ? depth : 0)};
}

/// Beyond the grid's ends the `layers` wrap round.
void copy_layers(const GridData& grid, Range layers, std::byte* to) {
  const Index count = grid.shape().extents.z;
  while (!layers.empty()) {
    const Index first = wrap(layers.begin, count);
    const Range some{first, std::min(first + layers.size(), count)};
    grid.current().copy_out(some, std::span(to, some.size() * grid.layer_bytes()));
    to += some.size() * grid.layer_bytes();
    layers.begin += some.size();
  }
}

}  // namespace

std::unique_ptr<Sample> GridSample::take(const Stencil& stencil, Index steps, SampleSite site) {
  // More than one tile, by dimensions.
  constexpr std::array<Index, 3> enough_layers{9000, 96, 24};
  constexpr Index enough_cells = Index{1} << 20;
  constexpr Index most_bytes = Index{64} << 20;
  const Index layer_cells = stencil.shape().layer_cells();
  const Index wanted = std::min(enough_layers.at(stencil.shape().dimensions - 1),
                                ceil_div(enough_cells, layer_cells));
  for (; steps > 0; steps /= 2) {
    const Range choice = self_contained(stencil, steps);
    if (choice.end <= choice.begin) continue;
    const Range layers = site.pick(choice, wanted);
    if (stencil.with_halos(layers, steps).size() * layer_cells * stencil.traffic_bytes() <=
        most_bytes)
      return std::make_unique<GridSample>(stencil, layers, steps);
  }
  return nullptr;
}

GridSample::GridSample(const Stencil& stencil, Range layers, Index steps)
    : stencil_(&stencil), layers_(layers), steps_(steps) {
  for (const Field& field : stencil.fields()) {
    std::vector<std::byte>& cells = values[field.position];
    cells.resize(layers.size() * field.grid->layer_bytes());
    copy_layers(*field.grid, layers, cells.data());
  }
}

void GridSample::load(Context& context, Loop& loop) const {
  const Index depth = steps_ * stencil_->reach().z;
  const Range readable = stencil_->with_halos(layers_, steps_);
  for (const Field& field : stencil_->fields()) {
    const auto grid = std::make_shared<GridData>(context, *field.grid, layers_, depth, steps_);
    copy_layers(*field.grid, readable, grid->current().host().row(readable.begin));
    grid->note_halos(depth, stencil_->periodic());
    loop.arguments[field.position].grid = grid.get();
    loop.owned.push_back(grid);
  }
  loop.domain = make_domain(stencil_->loop());
  loop.steps = steps_;
}

void GridSample::read(const Argument& argument, std::byte* to) const {
  copy_layers(*argument.grid, layers_, to);
}

}  // namespace scfree::detail
