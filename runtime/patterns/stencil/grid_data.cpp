#include "patterns/stencil/grid_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace scfree::detail {
namespace {

/// Kernels count layers, and the cells within one, in 32 bits.
constexpr Index max_in_32_bits = Index{1} << 30;
constexpr Index max_cells = Index{1} << 50;

GridShape checked_shape(std::span<const Index> extents) {
  const auto refuse = [&](std::string_view reason) {
    throw InputError(
        fmt::format("a grid cannot have the extents [{}]: {}", fmt::join(extents, ", "), reason));
  };
  if (extents.empty() || extents.size() > 3) refuse("it has 1 to 3 dimensions");
  if (std::ranges::min(extents) < 1) refuse("each is at least 1");
  const GridShape shape{static_cast<int>(extents.size()), Axes<Index>::of(extents, 1)};
  if (shape.dimensions > 1 &&
      (std::ranges::max(extents) > max_in_32_bits || shape.layer_cells() > max_in_32_bits))
    refuse("the first, and the product of the others, are at most 2^30");
  if (shape.extents.z > max_cells / shape.layer_cells()) refuse("it has at most 2^50 cells");
  return shape;
}

Borders even_borders(Index layers, int ranks) {
  Borders borders;
  for (Index rank = 0; rank <= ranks; ++rank)
    borders.push_back(layers / ranks * rank + std::min(rank, layers % ranks));
  return borders;
}

/// Enough for the halos of most large grids, which a wider margin would take a copy to give.
Index first_margin(Index layers, int ranks) { return std::min<Index>(layers / ranks / 32, 128); }

}  // namespace

GridData::GridData(Context& context, std::vector<Index> extents, Index value_bytes,
                   const RowReader& reader)
    : UserData(context),
      extents_(std::move(extents)),
      shape_(checked_shape(extents_)),
      value_bytes_(value_bytes),
      borders_(even_borders(shape_.extents.z, context.ranks.size())),
      margin_(first_margin(shape_.extents.z, context.ranks.size())),
      current_(allocate(slab(), margin_)) {
  if (!reader || slab().empty()) return;
  const double start = now();
  const Range own{slab().begin * shape_.layer_cells(), slab().end * shape_.layer_cells()};
  load_rows(reader, {current_->host().row(slab().begin), own, value_bytes_},
            context.settings.cores);
  context.profiler.trace.add_step("read", start, own.size());
}

GridData::GridData(Context& context, const GridData& whole, Range layers, Index margin, Index steps)
    : UserData(context),
      extents_(whole.extents_),
      shape_(whole.shape_),
      value_bytes_(whole.value_bytes_),
      borders_{layers.begin, layers.end},
      margin_(margin),
      current_(allocate(layers, margin)),
      excerpt_steps_(steps) {}

std::unique_ptr<ArrayData> GridData::allocate(Range layers, Index margin) const {
  const Range rows = layers.empty() ? layers : Range{layers.begin - margin, layers.end + margin};
  return std::make_unique<ArrayData>(rows, layer_bytes(), context().devices.sharer());
}

ArrayData& GridData::next() {
  // A device must address both or neither, even if it has started since the first was made.
  if (!next_)
    next_ = std::make_unique<ArrayData>(current_->all_rows(), layer_bytes(), current_->sharer());
  return *next_;
}

void GridData::advance() {
  std::swap(current_, next_);
  halo_layers_ = 0;
}

void GridData::note_halos(Index layers, bool periodic) {
  if (has_halos(layers, periodic)) return;
  halo_layers_ = layers;
  periodic_halos_ = periodic;
}

void GridData::save(int threads) {
  saved_borders_ = borders_;
  saved_.prepare(slab(), layer_bytes());
  saved_.take(*current_, slab(), slab().begin, threads);
}

void GridData::restore() {
  next_.reset();
  current_ = allocate(saved_.rows(), margin_);
  borders_ = saved_borders_;
  halo_layers_ = 0;
  saved_.put_back(*current_, slab(), slab().begin);
}

void GridData::arrange(const Borders& borders, Index margin) {
  if (borders == borders_ && margin <= margin_) return;
  Ranks& ranks = context().ranks;
  margin = std::max(margin, margin_);
  std::unique_ptr<ArrayData> moved;
  ranks.together([&] {
    next_.reset();  // So that there are never three copies.
    current_->fetch(slab());
    moved = allocate(slab_of(borders, ranks.rank()), margin);
  });
  HaloPlan plan{"move slabs"};
  plan_transfers(
      plan, ranks, borders_, [&](int rank) { return std::vector{slab_of(borders, rank)}; },
      *current_, *moved);
  HaloExchange(context(), std::move(plan)).finish();
  current_ = std::move(moved);
  borders_ = borders;
  margin_ = margin;
  halo_layers_ = 0;
}

void GridData::check(Range some_cells) const {
  if (some_cells.begin < 0 || some_cells.end < some_cells.begin || some_cells.end > cells()) {
    throw InputError(fmt::format("cells {} to {} are not within a grid of {} cells",
                                 some_cells.begin, some_cells.end, cells()));
  }
}

Range GridData::layers_of(Range some_cells) const {
  return {some_cells.begin / shape_.layer_cells(), ceil_div(some_cells.end, shape_.layer_cells())};
}

Range GridData::fetch(Range some_cells) const {
  check(some_cells);
  const Range own = intersect(
      some_cells, {slab().begin * shape_.layer_cells(), slab().end * shape_.layer_cells()});
  if (!own.empty()) current_->fetch(layers_of(own));
  return own;
}

void GridData::gather(Range some_cells, const std::function<void*()>& allocate) const {
  Ranks& ranks = context().ranks;
  HostRows values{nullptr, some_cells, value_bytes_};
  const auto copy_own_cells = [&] {
    const Range own = fetch(some_cells);
    values.values = static_cast<std::byte*>(allocate());
    if (own.empty()) return;
    std::copy_n(current_->host().origin() + own.begin * value_bytes_, own.size() * value_bytes_,
                values.row(own.begin));
  };
  ranks.together(copy_own_cells, Hash(serial(), some_cells.begin, some_cells.end));
  const auto cells_of = [&](int rank) {
    return Range{borders_[rank] * shape_.layer_cells(), borders_[rank + 1] * shape_.layer_cells()};
  };
  ranks.exchange_rows(cells_of, some_cells, std::span(values.values, values.bytes()));
}

void GridData::assign(Range some_cells, const std::byte* values) {
  halo_layers_ = 0;
  const auto copy_own_cells = [&] {
    const Range own = fetch(some_cells);
    if (own.empty()) return;
    current_->invalidate(layers_of(own));
    std::copy_n(values + (own.begin - some_cells.begin) * value_bytes_, own.size() * value_bytes_,
                current_->host().origin() + own.begin * value_bytes_);
  };
  context().ranks.together(copy_own_cells);
}

}  // namespace scfree::detail
