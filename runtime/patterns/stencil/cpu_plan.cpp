#include "patterns/stencil/cpu_plan.hpp"

#include <algorithm>
#include <cmath>

#include "base/processor.hpp"

namespace scfree::detail {
namespace {

// A rough model of a core, in cycles. Only the ratios matter.
constexpr double register_access = 0.7;
constexpr double memory_byte = 0.35;
constexpr double starting_a_row = 15;
constexpr double starting_a_plane = 80;
constexpr double finding_a_row_in_memory = 300;
constexpr double starting_a_tile = 30'000;
constexpr double longest_tile = 20e6;

constexpr int deepest = 24;

/// What a tile's planes may take.
Index cache_bytes(int dimensions) {
  // A line has so few planes that they can stay in the first cache.
  if (dimensions == 1) return 24 << 10;
  // Even where the second cache holds them, larger tiles are slower, and too few to share out.
  constexpr Index most = 768 << 10;
  // In 3-D, spilling into the third cache costs less than short rows do. In 2-D rows stay long.
  const std::optional<long> second = second_cache_bytes();
  return dimensions == 2 && second ? std::clamp<Index>(*second / 4 * 3, most / 2, most) : most;
}

/// The mean length, over the steps of a pass, of a tile's `size` with the halos that it computes.
double computed(Index size, Index extent, int reach, int depth, bool periodic) {
  return static_cast<double>(size + (size == extent && !periodic ? 0 : Index{reach} * (depth - 1)));
}

/// What one cell of a tile's plane takes, in all the planes that are held.
Index cell_bytes_held(const Stencil& stencil, int depth) {
  Index bytes = 0;
  for (const Field& field : stencil.fields())
    bytes += planes_held(stencil, field, depth) * field.grid->value_bytes();
  return bytes;
}

}  // namespace

Index planes_held(const Stencil& stencil, const Field& field, int depth) {
  const Index reach = stencil.shape().dimensions > 1 ? stencil.reach().z : 0;
  return field.updated ? 2 * reach * depth + 2 : reach * (depth + 1) + 1;
}

CpuPlan::CpuPlan(const Stencil& stencil, int steps, std::size_t register_bytes)
    : depth(steps), cycles(infinite) {
  const GridShape& shape = stencil.shape();
  const bool line = shape.dimensions == 1;
  const Index extent_x = line ? shape.extents.z : shape.extents.x;
  const int reach_x = line ? stencil.reach().z : stencil.reach().x;
  const int reach_y = stencil.reach().y;
  const bool periodic = stencil.periodic();
  const auto lanes = static_cast<Index>(2 * register_bytes / sizeof(float));

  const Index plane_cells = cache_bytes(shape.dimensions) / cell_bytes_held(stencil, depth);
  const double cell = register_access *
                      static_cast<double>((stencil.reads() + 2) * stencil.widest_bytes()) /
                      static_cast<double>(register_bytes);
  const double traffic = memory_byte * static_cast<double>(stencil.traffic_bytes());

  const Index halos_x = Index{2} * reach_x * depth;
  const Index halos_y = Index{2} * reach_y * depth;
  for (Index widest = lanes; widest <= std::max(plane_cells, 4 * halos_x + lanes);
       widest += std::max(lanes, round_down(widest / 4, lanes))) {
    // The first step, which computes the most, should fill its lanes.
    const Index most = widest >= extent_x ? extent_x : widest - Index{2} * reach_x * (depth - 1);
    if (most < 1) continue;
    const Index tile_width = ceil_div(extent_x, ceil_div(extent_x, most));
    const Index rows =
        std::max(plane_cells / (tile_width + halos_x + lanes) - halos_y, halos_y / 2 + 1);
    const Index tile_height = ceil_div(shape.extents.y, ceil_div(shape.extents.y, rows));
    const bool too_large = (tile_width + halos_x) * (tile_height + halos_y) > plane_cells;

    const auto row = static_cast<double>(
        round_up(std::lround(computed(tile_width, extent_x, reach_x, depth, periodic)), lanes));
    const double step =
        starting_a_plane + computed(tile_height, shape.extents.y, reach_y, depth, periodic) *
                               (starting_a_row + row * cell * (too_large ? 2 : 1));
    // Whole rows follow each other in memory.
    const double finding = tile_width == extent_x ? 0 : finding_a_row_in_memory;
    const double moving =
        static_cast<double>(tile_height + Index{reach_y} * depth) *
        (finding + traffic * static_cast<double>(tile_width + Index{reach_x} * depth));
    const double cost = (step + moving / depth) / static_cast<double>(tile_width * tile_height);
    if (cost < cycles) {
      cycles = cost;
      width = tile_width;
      height = tile_height;
      spills = too_large;
    }
    if (widest >= extent_x) break;
  }
  across = line ? 1 : ceil_div(extent_x, width);
  columns = across * ceil_div(shape.extents.y, height);

  // Column 0 is the first that is computed. Before it come those that are read, and their clamping.
  lead = round_up(Index{2} * reach_x, aligned_cells);
  pitch = round_up(lead + width + halos_x + lanes, aligned_cells) | aligned_cells;
  plane_size = (height + halos_y + Index{2} * reach_y) * pitch;
}

int CpuPlan::best_depth(const Stencil& stencil, std::size_t register_bytes) {
  // Deep halos also cost what the model lacks, so a deeper pass must gain this much.
  constexpr double worthwhile = 0.95;
  constexpr Index max_bytes = Index{1} << 30;
  CpuPlan best(stencil, 1, register_bytes);
  if (best.plane_size > max_bytes / cell_bytes_held(stencil, 1))
    stencil.refuse("reaches too far: each CPU thread would need more than 1 GiB for its planes");
  for (int depth = 2; stencil.blocks() && depth <= deepest; depth += std::max(1, depth / 3)) {
    const CpuPlan plan(stencil, depth, register_bytes);
    if (!plan.spills && plan.cycles < worthwhile * best.cycles) best = plan;
  }
  return best.depth;
}

TileCosts CpuPlan::costs(const Stencil& stencil, int slots) const {
  const Index layer_cells = stencil.shape().dimensions == 1 ? 1 : width * height;
  const double layer = cycles * depth * static_cast<double>(layer_cells);
  const Index halo = Index{stencil.reach().z} * depth;
  return {.columns = columns,
          .slots = slots,
          .overhead = halo + std::lround(starting_a_tile / layer),
          .longest_run = std::max(std::lround(longest_tile / layer), 32 * halo + 1),
          .lockstep = false};
}

}  // namespace scfree::detail
