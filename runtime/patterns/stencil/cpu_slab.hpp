#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/core_plan.hpp"
#include "engine/loop_totals.hpp"
#include "patterns/stencil/slab.hpp"

namespace scfree::detail {

/// What the CPU's slots keep from pass to pass of one sweep.
struct CpuSlots {
  std::optional<CpuPlan> plan;
  std::vector<std::unique_ptr<TileSweeper>> sweepers;  ///< Each made by its own thread.
};

class CpuSlab final : public Slab {
 public:
  CpuSlab(const PassContext& pass, Range layers, CorePlan cores, KernelStats& record,
          CpuSlots& slots, LoopTotals& totals);
  ~CpuSlab() override { abandon(); }

 private:
  TileCosts costs() const override { return slots_->plan->costs(*pass().stencil, cores_.slots()); }
  std::deque<Stage> plan_stages() override;
  void add_workers(Master& master, const Tiling& tiling) override;
  void run_tiles(int slot, Range tiles);

  CorePlan cores_;
  KernelStats* record_;
  CpuSlots* slots_;
  LoopTotals* totals_;
  Tiling tiling_;
  CpuTask task_ = [this](int slot, Range tiles) { run_tiles(slot, tiles); };
};

}  // namespace scfree::detail
