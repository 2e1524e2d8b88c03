#include "patterns/stencil/tile_sweeper.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "patterns/stencil/row_copies.hpp"

namespace scfree::detail {
namespace {

constexpr Index aligned_cells = CpuPlan::aligned_cells;
/// A slab larger than this is gone from the caches before the next pass reads it.
constexpr Index cached_bytes = Index{32} << 20;

template <class T>
Axes<T> as_row(const Axes<T>& axes, T lacking) {
  return {lacking, lacking, axes.z};
}

}  // namespace

TileSweeper::TileSweeper(const Stencil& stencil, const CpuPlan& plan, std::vector<Operand> operands,
                         std::size_t register_bytes)
    : stencil_(&stencil),
      plan_(&plan),
      register_bytes_(register_bytes),
      line_(stencil.shape().dimensions == 1),
      bypasses_cache_(stencil.fields().front().grid->cells() * stencil.traffic_bytes() >
                      2 * cached_bytes),
      extents_(line_ ? as_row<Index>(stencil.shape().extents, 1) : stencil.shape().extents),
      reach_(line_ ? as_row(stencil.reach(), 0) : stencil.reach()),
      patch_(stencil.blank_patch()),
      operands_(std::move(operands)) {
  const auto inner = [&](Index extent, int fewest_dimensions) {
    const bool fixed =
        stencil.boundary() == Boundary::fixed && patch_.dimensions >= fewest_dimensions;
    return fixed ? Range{stencil.radius(), extent - stencil.radius()}
                 : Range{-unlimited, unlimited};
  };
  inner_ = {inner(extents_.z, 2), inner(extents_.y, 3), inner(extents_.x, 1)};

  patch_.pitch = plan.pitch;
  fields_.reserve(stencil.fields().size());
  for (const Field& field : stencil.fields()) {
    const Index bytes = field.grid->value_bytes();
    const Index planes = planes_held(stencil, field, plan.depth);
    PlaneStore store(planes, plan.plane_size * bytes, plan.lead * bytes, plan.depth + 1,
                     field.updated ? 2 * reach_.z + 1 : planes);
    OpenField& open = fields_.emplace_back(
        OpenField{&field, bytes, std::move(store), std::vector<std::byte*>(2 * reach_.z + 1)});
    open.planes.around = open.around.data() + reach_.z;
    operands_[field.position].values = &open.planes;
  }
}

void TileSweeper::run(Range layers, Index column, PassSteps steps) {
  steps_ = steps;
  if (line_) {
    for (Index x = layers.begin; x < layers.end; x += plan_->width)
      sweep({{0, 1}, {0, 1}, {x, std::min(layers.end, x + plan_->width)}});
  } else {
    const Index y = column / plan_->across * plan_->height;
    const Index x = column % plan_->across * plan_->width;
    sweep({layers,
           {y, std::min(extents_.y, y + plan_->height)},
           {x, std::min(extents_.x, x + plan_->width)}});
  }
  finish_bypass();
}

void TileSweeper::sweep(const Box& tile) {
  const bool periodic = stencil_->periodic();
  regions_.clear();
  for (Index left = steps_.count; left >= 0; --left) {
    regions_.push_back({widen(tile.z, left * reach_.z, extents_.z, periodic),
                        widen(tile.y, left * reach_.y, extents_.y, periodic),
                        widen(tile.x, left * reach_.x, extents_.x, periodic)});
  }
  origin_ = {0, regions_[0].y.begin - reach_.y, regions_[1].x.begin};
  patch_.origin[1] = origin_.y;
  patch_.origin[patch_.dimensions - 1] = origin_.x;
  ahead_cells_ =
      round_up(ceil_div(regions_[0].x.size() + aligned_cells, steps_.count), aligned_cells / 2);
  for (OpenField& open : fields_) {
    open.store.release_all();
    open.grid = open.field->grid->current().host().origin();
  }

  for (Index front = regions_[0].z.begin; front < tile.z.end + steps_.count * reach_.z; ++front) {
    if (contains(regions_[0].z, front)) load(front);
    for (int step = 1; step <= steps_.count; ++step) {
      const Index z = front - step * reach_.z;
      if (contains(regions_[step].z, z)) compute(step, z);
    }
  }
}

void TileSweeper::load(Index z) {
  const Box& region = regions_[0];
  for (OpenField& open : fields_) {
    const Index unneeded = z - (steps_.count + 1) * reach_.z - 1;
    if (!open.field->updated && unneeded >= region.z.begin) open.store.release(0, unneeded);
    std::byte* plane = open.store.acquire(0, z);
    for (Index y = region.y.begin; y < region.y.end; ++y) {
      load_row(open.grid + in_grid(z, wrap(y, extents_.y)) * open.value_bytes,
               plane + in_plane(y, region.x.begin) * open.value_bytes, open.value_bytes);
    }
    clamp_edges(plane, open.value_bytes, region);
  }
}

/// What lies beyond a line's ends is in its margins.
void TileSweeper::load_row(const std::byte* row, std::byte* to, Index value_bytes) const {
  for (Range rest = regions_[0].x; !rest.empty();) {
    const Index first = line_ ? rest.begin : wrap(rest.begin, extents_.x);
    const Index count = line_ ? rest.size() : std::min(rest.size(), extents_.x - first);
    std::memcpy(to, row + first * value_bytes, count * value_bytes);
    to += count * value_bytes;
    rest.begin += count;
  }
}

void TileSweeper::compute(int step, Index z) {
  const Box& region = regions_[step];
  const Range held = regions_[step - 1].z;
  for (OpenField& open : fields_) {
    const int source = open.field->updated ? step - 1 : 0;
    for (Index i = 0; i < std::ssize(open.around); ++i)
      open.around[i] =
          open.store.at(source, std::clamp(z - reach_.z + i, held.begin, held.end - 1));
    if (open.field->updated) open.planes.next = open.store.acquire(step, z);
  }

  const bool last = step == steps_.count;
  Box computed{{}, intersect(region.y, inner_.y), intersect(region.x, inner_.x)};
  if (!contains(inner_.z, z) || computed.x.empty()) computed.y = {};
  patch_.emits = last && steps_.emits;
  patch_.rows = {computed.y.begin - origin_.y, computed.y.end - origin_.y};
  patch_.columns = {computed.x.begin - origin_.x, computed.x.end - origin_.x};
  patch_.first_live_column = patch_.columns.begin;
  // Whole cache lines are quicker, and what they have too many is not used.
  if (!patch_.emits) patch_.columns.begin = round_down(patch_.columns.begin, aligned_cells);
  if (!line_) patch_.origin[0] = z;
  for (OpenField& open : fields_) aim_ahead(open, step, z, computed.y.begin);
  stencil_->loop().cpu_patch(patch_, operands_.data(), register_bytes_);

  for (OpenField& open : fields_) {
    if (!open.field->updated) continue;
    if (computed.y != region.y || computed.x != region.x) keep_edges(open, region, computed);
    last ? store(open, z) : clamp_edges(open.planes.next, open.value_bytes, region);
    if (last) open.store.release(step, z);
    if (z - reach_.z >= held.begin) open.store.release(step - 1, z - reach_.z);
  }
}

/// Each step has its part of the rows of the next plane, or of a line's next tile. Fetching what is
/// beyond the grid does no harm.
void TileSweeper::aim_ahead(OpenField& open, int step, Index z, Index y) const {
  const Index x = regions_[0].x.begin + (line_ ? plan_->width : 0) + (step - 1) * ahead_cells_;
  const Index layer = line_ ? 0 : z + step * reach_.z + 1;
  open.planes.ahead = open.grid + (in_grid(layer, y) + x) * open.value_bytes;
  open.planes.ahead_bytes = ahead_cells_ * open.value_bytes;
  open.planes.ahead_stride = extents_.x * open.value_bytes;
}

/// Gives the cells of `region` that were not `computed` their old values.
void TileSweeper::keep_edges(const OpenField& open, const Box& region, const Box& computed) const {
  const auto keep = [&](Index y, Range x) {
    const Index offset = in_plane(y, x.begin) * open.value_bytes;
    copy_values(open.planes.next + offset, open.planes.around[0] + offset, x.size(),
                open.value_bytes, open.value_bytes);
  };
  for (Index y = region.y.begin; y < region.y.end; ++y) {
    if (contains(computed.y, y)) {
      keep(y, {region.x.begin, computed.x.begin});
      keep(y, {computed.x.end, region.x.end});
    } else {
      const Index offset = in_plane(y, region.x.begin) * open.value_bytes;
      std::memcpy(open.planes.next + offset, open.planes.around[0] + offset,
                  region.x.size() * open.value_bytes);
    }
  }
}

/// Repeats the cells on the grid's edges, as far beyond them as the function reads.
void TileSweeper::clamp_edges(std::byte* plane, Index value_bytes, const Box& region) const {
  if (stencil_->boundary() != Boundary::clamp) return;
  const auto cell = [&](Index y, Index x) { return plane + in_plane(y, x) * value_bytes; };
  for (Index y = region.y.begin; y < region.y.end; ++y) {
    if (region.x.begin == 0) copy_values(cell(y, -reach_.x), cell(y, 0), reach_.x, value_bytes, 0);
    if (region.x.end == extents_.x)
      copy_values(cell(y, extents_.x), cell(y, extents_.x - 1), reach_.x, value_bytes, 0);
  }
  const Index x = std::max(region.x.begin, origin_.x) - reach_.x;
  const Index bytes = (region.x.end + reach_.x - x) * value_bytes;
  for (Index beyond = 1; beyond <= reach_.y; ++beyond) {
    if (region.y.begin == 0) std::memcpy(cell(-beyond, x), cell(0, x), bytes);
    if (region.y.end == extents_.y)
      std::memcpy(cell(extents_.y - 1 + beyond, x), cell(extents_.y - 1, x), bytes);
  }
}

void TileSweeper::store(const OpenField& open, Index z) const {
  const Box& tile = regions_.back();
  std::byte* grid = open.field->grid->next().host().origin();
  const Index bytes = tile.x.size() * open.value_bytes;
  for (Index y = tile.y.begin; y < tile.y.end; ++y) {
    std::byte* to = grid + (in_grid(z, y) + tile.x.begin) * open.value_bytes;
    const std::byte* from = open.planes.next + in_plane(y, tile.x.begin) * open.value_bytes;
    bypasses_cache_ ? copy_past_cache(to, from, bytes) : (void)std::memcpy(to, from, bytes);
  }
}

}  // namespace scfree::detail
