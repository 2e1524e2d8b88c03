#include "engine/halo_exchange.hpp"

#include <algorithm>

namespace scfree::detail {
namespace {

std::vector<Range> halos_of(const Stencil& stencil, Range slab, int steps) {
  if (slab.empty()) return {};
  const Range wide = stencil.with_halos(slab, steps);
  return {{wide.begin, slab.begin}, {slab.end, wide.end}};
}

}  // namespace

Halos::Halos(Machine& machine, const Stencil& stencil, int steps)
    : machine_(&machine),
      stencil_(&stencil),
      steps_(steps),
      depth_(Index{steps} * stencil.reach().z),
      exchange_(machine.ranks(), stencil.fields().front().grid->borders(), [&](int rank) {
        return halos_of(stencil, slab_of(stencil.fields().front().grid->borders(), rank), steps);
      }) {
  for (const Field& field : stencil.fields()) {
    if (!field.grid->has_halos(depth_, stencil.periodic()) &&
        std::ranges::count(stale_, field.grid) == 0)
      stale_.push_back(field.grid);
  }
}

Halos::~Halos() {
  for (const Download& download : downloads_) download.memory->settle();
  if (arrived()) return;
  if (phase_ == Phase::downloading) start_exchange();
  await_exchanges(machine_->ranks());
}

/// Whatever others need of a device's layers lies near their ends.
void Halos::start(std::span<const DeviceLayers> devices) {
  for (const auto& [accelerator, layers] : devices) {
    std::vector<Copy> copies;
    for (const Field& field : stencil_->fields()) {
      Mirror* mirror = field.grid->current().find_mirror(accelerator->memory);
      if (mirror == nullptr) continue;
      if (needed_before(layers))
        mirror->plan_download({layers.begin, layers.begin + depth_}, copies);
      if (needed_after(layers)) mirror->plan_download({layers.end - depth_, layers.end}, copies);
    }
    DeviceMemory& memory = accelerator->memory;
    translate_errors(memory.device(), [&] {
      if (!memory.device().copy_overlap()) return memory.copy(Direction::to_host, copies);
      downloads_.push_back({&memory, memory.start(Direction::to_host, copies)});
    });
  }
  advance();
}

void Halos::start_exchange() {
  phase_ = Phase::exchanging;
  started_ = now();
  if (wraps_) stale_.clear();
  for (GridData* grid : stale_) exchange_.start(grid->current().host(), grid->current().host());
}

bool Halos::advance() {
  const Phase before = phase_;
  std::erase_if(downloads_, [](const Download& download) {
    return translate_errors(download.memory->device(),
                            [&] { return download.memory->landed(download.ticket); });
  });
  if (phase_ == Phase::downloading && downloads_.empty()) start_exchange();
  if (phase_ != Phase::exchanging || !machine_->ranks().delivered()) return phase_ != before;

  phase_ = Phase::arrived;
  Index bytes = 0;
  for (GridData* grid : stale_) {
    for (const Range halo : halos_of(*stencil_, grid->slab(), steps_)) {
      grid->current().invalidate(halo);
      bytes += halo.size() * grid->layer_bytes();
    }
  }
  if (bytes > 0) machine_->trace().add_message("halos", started_, bytes);
  return true;
}

}  // namespace scfree::detail
