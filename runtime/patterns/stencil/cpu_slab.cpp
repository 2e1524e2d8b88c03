#include "patterns/stencil/cpu_slab.hpp"

#include <algorithm>

namespace scfree::detail {

CpuSlab::CpuSlab(const PassContext& pass, Range layers, CorePlan cores, KernelStats& record,
                 CpuSlots& slots, LoopTotals& totals)
    : Slab(pass, layers, pass.machine->journal().cpu),
      cores_(cores),
      record_(&record),
      slots_(&slots),
      totals_(&totals) {}

std::deque<Slab::Stage> CpuSlab::plan_stages() {
  if (pass().halos->arrived()) return {whole_stage(layers())};
  return Slab::plan_stages();
}

void CpuSlab::add_workers(Master& master, const Tiling& tiling) {
  tiling_ = tiling;
  Machine& machine = *pass().machine;
  WorkerStats& stats = machine.journal().cpu;
  const int own = cores_.master_works ? 1 : 0;
  const auto threads = static_cast<int>(std::min<Index>(cores_.threads, tiling.count() - own));
  stats.slots = std::max(stats.slots, threads + own);
  // One tile that waits in an inbox lasts while the master runs one of its own.
  const WorkerTraits traits{.unattended = 0};
  if (threads > 0) {
    machine.threads().prepare(task_, threads, traits);
    master.add(machine.threads(), record_->threads, stats);
  }
  if (cores_.master_works) {
    machine.master_slot().prepare(task_, 1, traits);
    master.add(machine.master_slot(), record_->master_slot, stats);
  }
}

void CpuSlab::run_tiles(int slot, Range tiles) {
  std::unique_ptr<TileSweeper>& sweeper = slots_->sweepers[slot];
  if (!sweeper) {
    sweeper =
        std::make_unique<TileSweeper>(*pass().stencil, *slots_->plan, totals_->operands_of(slot),
                                      pass().machine->settings().register_bytes());
  }
  Track* track = pass().machine->cpu_track();
  const double begin = track != nullptr ? now() : 0;
  for (Index tile = tiles.begin; tile < tiles.end; ++tile)
    sweeper->run(tiling_.layers_of(tile), tile % tiling_.columns, pass().steps);
  if (track != nullptr) track->add(slot, {pass().name, begin, now(), tiles.size()});
}

}  // namespace scfree::detail
