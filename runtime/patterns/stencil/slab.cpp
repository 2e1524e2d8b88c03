#include "patterns/stencil/slab.hpp"

#include <utility>

namespace scfree::detail {
namespace {

Index tiles_in_a_task(const Settings& settings) {
  return settings.scheduler == Scheduler::dynamic ? settings.chunk.value_or(1) : 1;
}

}  // namespace

Slab::Slab(const PassContext& pass, Range layers, WorkerStats& stats)
    : pass_(&pass),
      layers_(layers),
      stats_(&stats),
      elements_before_(stats.elements),
      busy_before_(stats.busy_seconds),
      policy_(tiles_in_a_task(pass.machine->settings())) {}

Slab::Stage Slab::whole_stage(Range some_layers) const {
  return {cut_into_tiles(some_layers, costs()),
          pass_->halos->needed_before(some_layers) || pass_->halos->needed_after(some_layers)};
}

std::deque<Slab::Stage> Slab::plan_stages() {
  // Each cut makes both sides compute the other's halo.
  constexpr Index halos_worth_a_cut = 8;
  const Halos& halos = *pass_->halos;
  const Stage whole = whole_stage(layers_);
  const Index depth = halos.depth();
  if (!whole.needs_halos || layers_.size() < halos_worth_a_cut * depth) return {whole};

  const bool before = halos.needed_before(layers_);
  const bool after = halos.needed_after(layers_);
  const Range interior{layers_.begin + (before ? depth : 0), layers_.end - (after ? depth : 0)};
  const Range ends{before ? layers_.begin : interior.end, after ? layers_.end : interior.begin};
  const Index columns = whole.tiling.columns;
  return {{cut_into_tiles(interior, costs()), false},
          {before && after ? cut_ends(ends, depth, columns) : Tiling{ends, depth, depth, columns},
           true}};
}

bool Slab::advance(double time) {
  if (!std::exchange(planned_, true)) stages_ = plan_stages();
  if (stages_.empty()) return false;
  const Stage& stage = stages_.front();
  if (!master_) {
    if ((stage.needs_halos && !pass_->halos->arrived()) || !try_begin(stage)) return false;
    add_workers(master_.emplace(Range{0, stage.tiling.count()}, policy_), stage.tiling);
    time = now();
  }
  if (!master_->done()) {
    const bool progressed = master_->poll(time);
    look_ahead();
    if (!master_->done()) return progressed;
  }
  if (!try_end(stage)) return false;
  master_.reset();
  stages_.pop_front();
  done_at_ = now();
  return true;
}

Balance::TimingSample Slab::finish(double start) {
  const Index layers = layers_.size() * pass_->steps.count;
  stats_->elements = elements_before_ + layers * pass_->stencil->shape().layer_cells();
  return {static_cast<double>(layers), done_at_ - start, busy_seconds()};
}

}  // namespace scfree::detail
