#include "patterns/stencil/device_slab.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "codegen/user_text.hpp"
#include "engine/core_plan.hpp"
#include "patterns/stencil/stencil_source.hpp"

namespace scfree::detail {

Index room_for_layers(const Stencil& stencil, const DeviceContext& accelerator,
                      Index workspace_bytes) {
  Index table_bytes = 0;
  for (const Parameter& parameter : stencil.parameters().all())
    table_bytes += parameter.role == Role::table ? parameter.bytes() : 0;
  const auto in_place = [&](const Field& field) {
    return field.grid->current().addressed_by(accelerator.device);
  };
  if (std::ranges::all_of(stencil.fields(), in_place)) return unlimited;
  const DeviceMemory& memory = accelerator.memory;
  return std::min(memory.room_beside(workspace_bytes, table_bytes) / stencil.traffic_bytes(),
                  memory.largest_buffer() / stencil.widest_bytes()) /
         stencil.shape().layer_cells();
}

DeviceSlab::DeviceSlab(const PassContext& pass, Range layers, const StencilDevice& device,
                       LoopTotals& totals, bool master_spins)
    : Slab(pass, layers, device.recruit.accelerator->stats),
      GroupWorker(*device.recruit.accelerator, *device.recruit.kernel, *pass.stencil->loop().source,
                  max_slots(*pass.machine, *device.recruit.accelerator), master_spins),
      device_(&device),
      totals_(&totals),
      room_(room_for_layers(*pass.stencil, *accelerator_, totals.bytes_on(*accelerator_))),
      streams_(pass.stencil->with_halos(layers, pass.steps.count).size() > room_),
      copy_seconds_before_(accelerator_->memory.copy_seconds()) {
  traits_.holds_results = false;
  accelerator_->stats.loop = pass.name;
  for (const Parameter& parameter : pass.stencil->parameters().all()) {
    if (parameter.role == Role::table) tables_.push_back({parameter.array, Access::read_all});
  }
  for (const Field& field : pass.stencil->fields())
    buffers_.push_back({&field.grid->current(), Access::read});
  for (const Field& field : pass.stencil->fields()) {
    if (field.updated) buffers_.push_back({&field.grid->next(), Access::write});
  }
}

DeviceSlab::~DeviceSlab() {
  abandon();
  if (!done()) accelerator_->memory.settle();
  for (const std::vector<Buffer>* buffers : {&tables_, &buffers_}) {
    for (const Buffer& buffer : *buffers) {
      if (buffer.mirror != nullptr) buffer.mirror->close();
    }
  }
}

Range DeviceSlab::readable(Range some_layers) const {
  return pass().halos->left_to_device()
             ? pass().stencil->shape().layers()
             : pass().stencil->with_halos(some_layers, pass().steps.count);
}

TileCosts DeviceSlab::costs() const {
  const Speed& speed = *device_->recruit.speed;
  const int resident = speed.resident_slots;
  const bool sounding =
      traits_.live && (speed.wants_recount || (*device_->sounding_passes > 0 && resident > slots_));
  return device_->plan.costs(*pass().stencil, sounding ? 3 * slots_ : std::min(slots_, resident));
}

std::deque<Slab::Stage> DeviceSlab::plan_stages() {
  if (streams_) {
    const Index most = room_ - 2 * pass().halos->depth();
    if (most < 1) {
      throw DeviceError(
          fmt::format("{}: {} needs {} layers of each grid on the device at once, and {} fit; "
                      "raise --device-memory",
                      accelerator_->device.name(), describe(*pass().stencil->loop().source),
                      room_ - most + 1, room_));
    }
    std::deque<Stage> stages;
    for (Index begin = layers().begin; begin < layers().end; begin += most) {
      stages.push_back(whole_stage({begin, std::min(layers().end, begin + most)}));
      stages.back().needs_halos = true;
    }
    return stages;
  }
  const auto in_place = [&](const Buffer& buffer) {
    return buffer.array->addressed_by(accelerator_->device);
  };
  const bool overlaps = std::ranges::all_of(buffers_, in_place)
                            ? !pass().halos->arrived()
                            : accelerator_->device.copy_overlap();
  return overlaps ? Slab::plan_stages() : std::deque{whole_stage(layers())};
}

/// Gives every array a buffer that holds what `some_layers` need. All are pinned before any is
/// allocated, so that none evicts another.
void DeviceSlab::cover(Range some_layers) {
  DeviceMemory& memory = accelerator_->memory;
  const Range rows = readable(some_layers);
  for (Buffer& table : tables_) {
    table.mirror = &table.array->whole_mirror(memory);
    table.mirror->pin(std::array{table.array->all_rows()});
  }
  for (Buffer& buffer : buffers_) {
    buffer.mirror = &buffer.array->window_mirror(memory, rows, room_);
    buffer.mirror->pin(std::array{rows});
    if (buffer.mirror->copies() && accelerator_->device.path() == Path::fused) {
      pass().machine->journal().note(
          fmt::format("{} cannot address every array in place, so some are copied",
                      accelerator_->device.name()));
    }
  }
  memory.workspace(totals_->bytes_on(*accelerator_));
  std::vector<Copy> copies;
  for (const Buffer& table : tables_) {
    table.mirror->open(table.array->all_rows(), Access::read_all);
    table.mirror->plan_upload(table.array->all_rows(), copies);
  }
  memory.copy(Direction::to_device, copies);
  for (const Buffer& buffer : buffers_) {
    if (buffer.mirror->copies()) buffer.mirror->open(rows, buffer.access);
  }
}

void DeviceSlab::start_copies(Direction direction, Range some_layers) {
  std::vector<Copy> copies;
  for (const Buffer& buffer : buffers_) {
    if (direction == Direction::to_device && buffer.access == Access::read)
      buffer.mirror->plan_upload(readable(some_layers), copies);
    if (direction == Direction::to_host && buffer.access == Access::write)
      buffer.mirror->plan_download(some_layers, copies);
  }
  tickets_.push_back(accelerator_->memory.start(direction, copies));
}

bool DeviceSlab::copies_landed() {
  std::erase_if(tickets_, [&](const StagingRing::Ticket& ticket) {
    return accelerator_->memory.landed(ticket);
  });
  return tickets_.empty();
}

void DeviceSlab::open() {
  guarded([&] {
    if (!streams_) cover(layers());
    if (pass().steps.emits) totals_->begin_on(*accelerator_);
  });
}

bool DeviceSlab::try_begin(const Stage& stage) {
  return guarded([&] {
    if (!std::exchange(copying_, true)) {
      if (streams_) cover(stage.tiling.layers);
      start_copies(Direction::to_device, stage.tiling.layers);
    }
    copying_ = !copies_landed();
    return !copying_;
  });
}

/// The halos travel while the interior is computed.
void DeviceSlab::look_ahead() {
  if (streams_ || !pass().halos->arrived() || std::exchange(looked_ahead_, true)) return;
  guarded([&] { start_copies(Direction::to_device, layers()); });
}

bool DeviceSlab::try_end(const Stage& stage) {
  return guarded([&] {
    if (!std::exchange(copying_, true)) {
      for (const Buffer& buffer : buffers_) {
        if (buffer.access == Access::write) buffer.mirror->written(RangeSet(stage.tiling.layers));
      }
      if (streams_) start_copies(Direction::to_host, stage.tiling.layers);
    }
    copying_ = !copies_landed();
    return !copying_;
  });
}

void DeviceSlab::pass_arguments(const Tiling& tiling) {
  cl::Kernel& kernel = device_->recruit.kernel->kernel;
  const Stencil& stencil = *pass().stencil;
  const Axes<Index>& extents = stencil.shape().extents;
  const Range rows = readable(tiling.layers);
  cl_uint position = MailboxBank::argument_count;
  const auto pass_buffer = [&](const Buffer& buffer, Range window, Index row_values) {
    const Placement placement = buffer.mirror->open(window, buffer.access);
    placement.pointer.pass_to(kernel, position++);
    kernel.setArg(position++, cl_long{placement.first_row * row_values});
  };
  const auto narrow = [](Index value) { return static_cast<cl_int>(value); };

  for (const Buffer& table : tables_) pass_buffer(table, table.array->all_rows(), 1);
  position = totals_->pass_to(*accelerator_, kernel, position);
  kernel.setArg(position++, KernelSweep{extents.z, rows, tiling.layers, tiling.run, tiling.stride,
                                        narrow(tiling.columns),
                                        narrow(device_->plan.across(stencil)), narrow(extents.y),
                                        narrow(extents.x), pass().steps.count, pass().steps.emits});
  for (const Buffer& buffer : buffers_)
    pass_buffer(buffer, buffer.access == Access::read ? rows : tiling.layers,
                stencil.shape().layer_cells());
}

void DeviceSlab::add_workers(Master& master, const Tiling& tiling) {
  guarded([&] { pass_arguments(tiling); });
  master.add(*this, *device_->recruit.speed, accelerator_->stats);
}

double DeviceSlab::busy_seconds() const {
  return Slab::busy_seconds() +
         (streams_ ? accelerator_->memory.copy_seconds() - copy_seconds_before_ : 0);
}

void DeviceSlab::collect() {
  if (*device_->sounding_passes > 0) --*device_->sounding_passes;
  if (pass().steps.emits) guarded([&] { totals_->end_on(*accelerator_); });
}

}  // namespace scfree::detail
