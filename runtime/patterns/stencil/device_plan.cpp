#include "patterns/stencil/device_plan.hpp"

#include <algorithm>
#include <numeric>

namespace scfree::detail {
namespace {

// A rough model of a GPU, in instructions. Only the ratios matter.
constexpr double global_byte = 9;
/// The 32-bit registers of an item that planes may fill.
constexpr Index plane_registers = 84;
/// NVIDIA's compiler leaves a larger struct in memory.
constexpr Index max_declared_bytes = 8000;
constexpr Index max_halo_bytes = Index{40} << 10;
/// A tile of this many cells takes a group some milliseconds.
constexpr Index max_tile_cells = Index{1} << 23;

/// A struct pads its members to the widest at most.
Index cell_bytes(const Stencil& stencil) {
  return std::ssize(stencil.fields()) * stencil.widest_bytes();
}

Index halo_x(const Stencil& stencil, const DevicePlan& plan) {
  return round_up(Index{plan.depth} * stencil.reach().x, plan.patch.x);
}
Index halo_y(const Stencil& stencil, const DevicePlan& plan) {
  return Index{plan.depth} * stencil.reach().y;
}

/// As `scfree_span` in cl_kernels/stencil/stencil_thread_tile.cl lays them out.
Index tiles_along(Index extent, Index size, Index halo, bool periodic) {
  return std::max<Index>(1, ceil_div(extent - (periodic ? 0 : 2 * halo), size - 2 * halo));
}

/// The registers in which an item keeps planes from one wavefront step to the next.
Index registers_kept(const Stencil& stencil, const DevicePlan& plan) {
  const Index own = Index{plan.patch.y} * plan.patch.x;
  Index bytes = 0;
  for (const Field& field : stencil.fields()) {
    const Index halo =
        Index{plan.patch.y + 2 * field.reach.y} * (plan.patch.x + 2 * field.reach.x) - own;
    const Index halos = field.sideways_planes.size() - 1;
    bytes += (((stencil.reach().z - field.lowest) * own + halos * halo) * plan.depth + own) *
             field.grid->value_bytes();
  }
  return bytes / 4;
}

/// The size of `ScfreeWave`, most of which is never used.
Index declared_bytes(const Stencil& stencil, const DevicePlan& plan) {
  const Axes<int>& reach = stencil.reach();
  const Index planes = Index{2 * reach.z + 1} * plan.patch.y * plan.patch.x;
  const Index padded = stencil.sideways_planes().size() * (plan.patch.y + 2 * reach.y) *
                       (plan.patch.x + 2 * reach.x);
  return plan.depth * (planes + padded) * cell_bytes(stencil);
}

Index shared_bytes(const Stencil& stencil, const DevicePlan& plan) {
  const Index padding = ceil_div(stencil.reach().y, plan.patch.y) * plan.items.x +
                        ceil_div(stencil.reach().x, plan.patch.x);
  Index bytes = 0;
  for (const Field& field : stencil.fields())
    bytes += field.sideways ? field.grid->value_bytes() : 0;
  return bytes * (2 * Index{plan.group_size()} * plan.patch.y * plan.patch.x + 3 * padding);
}

/// What a step costs for each cell, if a tile computes `redundancy` times its own.
double cost_of(const Stencil& stencil, const DevicePlan& plan, double redundancy) {
  constexpr double halo_cell = 4;
  const double halo =
      2.0 * stencil.reach().y / plan.patch.y + 2.0 * stencil.reach().x / plan.patch.x;
  const double instructions = (static_cast<double>(stencil.reads() + 2) + halo_cell * halo) *
                              static_cast<double>(stencil.widest_bytes()) / 4;
  const double memory = global_byte * static_cast<double>(stencil.traffic_bytes()) / plan.depth;
  return redundancy * instructions + memory * (1 + redundancy) / 2;
}

class PlanSearch {
 public:
  PlanSearch(const Stencil& stencil, const Capabilities& device, std::optional<int> group_size)
      : stencil_(&stencil),
        device_(&device),
        group_size_(group_size),
        max_local_(std::min(max_halo_bytes, device.group.local_bytes - (4 << 10))) {
    best_.items.x = items(256, 8);
  }

  DevicePlan run() {
    for (int depth = 1; depth <= deepest(); ++depth)
      stencil_->shape().dimensions == 1 ? try_line(depth) : try_stream(depth);
    return best_;
  }

 private:
  int deepest() const {
    if (!stencil_->blocks()) return 1;
    // A CPU's compiler takes long for each step, and its groups are small.
    if (device_->is_cpu()) return 3;
    if (stencil_->shape().dimensions == 1) return 32;
    // Doubles have narrower patches, and beyond 8 steps lose more than they save of memory's time.
    return stencil_->widest_bytes() > 4 ? 8 : 10;
  }

  int items(int on_gpu, int on_cpu) const {
    return group_size_.value_or(
        std::min(device_->is_cpu() ? on_cpu : on_gpu, device_->group.items));
  }

  void consider(const DevicePlan& plan, double redundancy) {
    // Deep halos also cost what the model lacks, so a deeper pass must gain this much.
    const double worthwhile = plan.depth > best_.depth ? 0.97 : 1;
    const double cost = cost_of(*stencil_, plan, redundancy);
    if (cost >= worthwhile * least_ || plan.local_bytes > max_local_) return;
    least_ = cost;
    best_ = plan;
  }

  void try_line(int depth) {
    const Index cell = cell_bytes(*stencil_);
    DevicePlan plan{.skeleton = Skeleton::line, .depth = depth, .items = {1, 1, items(256, 8)}};
    plan.patch.z = static_cast<int>(std::min<Index>(16, max_local_ / (2 * cell * plan.items.x)));
    const Index segment = Index{plan.patch.z} * plan.items.x;
    const Index own = segment - Index{2} * depth * stencil_->reach().z;
    plan.local_bytes = 2 * segment * cell;
    if (2 * own > segment) consider(plan, static_cast<double>(segment) / static_cast<double>(own));
  }

  void complete(DevicePlan& plan) const {
    plan.local_bytes = shared_bytes(*stencil_, plan);
    // After a round of three, three planes are back in the registers in which they began, and need
    // no moves. That pays until the loop outgrows the instruction cache.
    constexpr Index max_reads_in_a_wavefront_step = 250;
    const Index reads = stencil_->reads() * plan.patch.y * plan.patch.x * plan.depth;
    if (!device_->is_cpu() && stencil_->reach().z == 1 && reads <= max_reads_in_a_wavefront_step)
      plan.round = 3;
  }

  void try_stream(int depth) {
    // The wave has a bit for each layer that it spans.
    if (depth * stencil_->reach().z > 32) return;
    const bool flat = stencil_->shape().dimensions == 2;
    // A shallow pass waits for memory, and needs more items to have its loads under way.
    const int group = flat ? items(depth > 2 ? 128 : 256, 16) : items(512, 64);
    const int across = flat ? group : std::gcd(group, device_->is_cpu() ? 8 : 16);
    for (const int width : {4, 2}) {
      for (int height = flat ? 1 : 4; height >= 1; --height) {
        DevicePlan plan{.skeleton = Skeleton::stream,
                        .depth = depth,
                        .items = {1, group / across, across},
                        .patch = {1, height, width}};
        complete(plan);
        const Index size_y = Index{plan.items.y} * height;
        const Index size_x = Index{across} * width;
        const Index own_y = size_y - 2 * halo_y(*stencil_, plan);
        const Index own_x = size_x - 2 * halo_x(*stencil_, plan);
        if (2 * own_y <= size_y || 2 * own_x <= size_x ||
            registers_kept(*stencil_, plan) > plane_registers)
          continue;
        if (declared_bytes(*stencil_, plan) > max_declared_bytes) continue;
        consider(plan, static_cast<double>(size_y * size_x) / static_cast<double>(own_y * own_x));
      }
    }
  }

  const Stencil* stencil_;
  const Capabilities* device_;
  std::optional<int> group_size_;
  Index max_local_;
  DevicePlan best_;
  double least_ = infinite;
};

}  // namespace

DevicePlan DevicePlan::choose(const Stencil& stencil, const Capabilities& device,
                              std::optional<int> group_size) {
  return PlanSearch(stencil, device, group_size).run();
}

Index DevicePlan::across(const Stencil& stencil) const {
  if (skeleton != Skeleton::stream) return 1;
  return tiles_along(stencil.shape().extents.x, Index{items.x} * patch.x, halo_x(stencil, *this),
                     stencil.periodic());
}

TileCosts DevicePlan::costs(const Stencil& stencil, int slots) const {
  const GridShape& shape = stencil.shape();
  const Index at_once = Index{group_size()} * patch.z * patch.y * patch.x;
  const Index max_cells = std::max<Index>(1, max_tile_cells / depth / (1 + stencil.reads() / 8));
  if (skeleton == Skeleton::stream) {
    // Fetching a task and the first plane takes about as long as this many planes.
    constexpr Index latency = 4;
    const Index down = tiles_along(shape.extents.y, Index{items.y} * patch.y,
                                   halo_y(stencil, *this), stencil.periodic());
    const Index halos = Index{2} * depth * stencil.reach().z;
    return {down * across(stencil), slots, halos + latency,
            std::max(max_cells / at_once, 8 * halos + 1)};
  }
  const Index columns =
      ceil_div(shape.layer_cells(), std::min(16 * at_once, std::max(at_once, max_cells)));
  return {columns, slots, at_once / shape.layer_cells(),
          ceil_div(max_cells * columns, shape.layer_cells())};
}

}  // namespace scfree::detail
