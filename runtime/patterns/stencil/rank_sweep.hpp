#pragma once

#include "engine/execution.hpp"
#include "patterns/stencil/device_slab.hpp"

namespace scfree::detail {

/// One rank's part in a sweep: it divides the rank's slab among the devices and the CPU.
class RankSweep final : public Execution {
 public:
  RankSweep(Context& context, const Loop& loop, const StencilLoop& call);

  bool has_time_steps() const override { return true; }
  std::unique_ptr<Sample> sample(const CompiledKernel& built, SampleSite site) const override;
  Index partition(const DeviceSelector& selector, double seconds_left) override;
  HaloPlan begin_pass(const Pass& pass) override;
  std::vector<Assignment> assign(std::span<const ReadyDevice> ready, bool halos_arrived) override;
  void end_pass(const LoadBalancer::TimedPass& timing) override;
  void commit_pass(std::span<TimingSample> ranks) override;

 private:
  /// Its borders are those of all fields.
  GridData& first_grid() const { return *stencil_.fields().front().grid; }
  Partitioning& find_partitioning() const;
  bool fix_integers();
  DevicePlan plan_for(const Capabilities& device) const;
  double moving_seconds(const DeviceContext& device) const;
  void consider(const ReadyDevice& ready, bool must_use, double seconds_left);
  void divide_layers();
  HaloPlan plan_halos() const;
  std::vector<Stage> cpu_stages(bool halos_arrived);
  void run_tiles(const Tiling& tiling, int slot, Range tiles);

  StencilLoop call_;
  Stencil stencil_;
  Partitioning* partitioning_ = nullptr;
  std::vector<DeviceSlab> devices_;  // Those that have had a share.
  int own_max_steps_ = 1;
  Pass pass_;
  HaloShape halos_{&stencil_};
  Range cpu_layers_;
  std::optional<CpuPlan> cpu_plan_;
  std::vector<std::unique_ptr<TileSweeper>> sweepers_;  // By slot, each made by its own thread.
};

}  // namespace scfree::detail
