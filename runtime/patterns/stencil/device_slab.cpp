#include "patterns/stencil/device_slab.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "patterns/stencil/stencil_source.hpp"

namespace scfree::detail {
namespace {

std::vector<TiledLayers> stream_slab(const DeviceSlab& slab, const HaloShape& halos,
                                     const TileCosts& costs) {
  const Index most = slab.room - 2 * halos.depth();
  if (most < 1) {
    throw DeviceError(
        fmt::format("{}: {} needs {} layers of each grid on the device at once, and {} fit; raise "
                    "`device_memory`",
                    slab.ready.device->name(), describe(*halos.stencil->loop().source),
                    slab.room - most + 1, slab.room));
  }
  std::vector<TiledLayers> parts;
  for (Index begin = slab.layers.begin; begin < slab.layers.end; begin += most)
    parts.push_back(
        {cut_into_tiles({begin, std::min(slab.layers.end, begin + most)}, costs), true});
  return parts;
}

bool is_in_place(const Stencil& stencil, const Device& device) {
  return std::ranges::all_of(stencil.fields(), [&](const Field& field) {
    return field.grid->current().addressed_by(device);
  });
}

StageValue describe_launch(const DeviceSlab& slab, const HaloShape& halos, const Tiling& tiling) {
  const auto narrow = [](Index value) { return static_cast<cl_int>(value); };
  const Axes<Index>& extents = halos.stencil->shape().extents;
  const std::array sweep{KernelSweep{extents.z, halos.readable(tiling.layers), tiling.layers,
                                     tiling.run, tiling.stride, narrow(tiling.columns),
                                     narrow(slab.plan.across(*halos.stencil)), narrow(extents.y),
                                     narrow(extents.x), halos.steps.count, halos.steps.emits}};
  const std::span bytes = std::as_bytes(std::span(sweep));
  return {.bytes = {bytes.begin(), bytes.end()}};
}

}  // namespace

Index room_for_layers(const Stencil& stencil, const DeviceContext& device, Index workspace_bytes) {
  Index table_bytes = 0;
  for (const Parameter& parameter : stencil.parameters().all())
    table_bytes += parameter.role == Role::table ? parameter.bytes() : 0;
  if (is_in_place(stencil, device)) return unlimited;
  const DeviceMemory& memory = device.memory;
  return std::min(memory.room_beside(workspace_bytes, table_bytes) / stencil.traffic_bytes(),
                  memory.largest_buffer() / stencil.widest_bytes()) /
         stencil.shape().layer_cells();
}

std::vector<Stage> DeviceSlab::stages(const HaloShape& halos, bool halos_arrived,
                                      const std::vector<ArrayUse>& tables, Index passes_run,
                                      std::optional<Index> chunk) const {
  constexpr int counting_passes = 2;
  const Stencil& stencil = *halos.stencil;
  const int resident = ready.speed->resident_slots;
  const bool counts_groups =
      ready.traits().live &&
      (ready.speed->wants_recount || (passes_run < counting_passes && resident > ready.slots));
  const TileCosts costs =
      plan.costs(stencil, counts_groups ? 3 * ready.slots : std::min(ready.slots, resident));
  const bool is_streamed = streams(stencil, halos.steps.count);
  const bool overlaps =
      is_in_place(stencil, *ready.device) ? !halos_arrived : ready.device->copy_overlap();

  std::vector<Stage> all;
  for (const TiledLayers& part :
       is_streamed ? stream_slab(*this, halos, costs) : cut_slab(halos, layers, costs, overlaps)) {
    const Range computed = part.tiling.layers;
    const Range window = halos.readable(is_streamed ? computed : layers);
    Stage& stage = all.emplace_back(part.stage(chunk));
    stage.arrays = tables;
    const auto add = [&](ArrayData& array, Range read, Range written, std::size_t id) {
      stage.arrays.push_back({&array, read, written, id, Mapping::window, window, room,
                              stencil.shape().layer_cells()});
    };
    for (const Field& field : stencil.fields()) {
      add(field.grid->current(), halos.readable(computed), {}, field.position);
      if (field.updated) add(field.grid->next(), {}, computed, id_of_next(stencil, field));
    }
    stage.values.push_back(describe_launch(*this, halos, part.tiling));
    stage.emits = halos.steps.emits;
    stage.writes_back = is_streamed;
  }
  return all;
}

}  // namespace scfree::detail
