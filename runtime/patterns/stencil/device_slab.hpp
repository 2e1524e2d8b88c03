#pragma once

#include <vector>

#include "engine/device_selector.hpp"
#include "engine/group_worker.hpp"
#include "engine/loop_totals.hpp"
#include "patterns/stencil/device_plan.hpp"
#include "patterns/stencil/slab.hpp"

namespace scfree::detail {

/// A device that takes part in a sweep.
struct StencilDevice {
  ReadyDevice recruit;
  DevicePlan plan;
  /// Passes in which it still runs more tiles than it has mailboxes, which shows how many groups
  /// run at once.
  int* sounding_passes;
};

/// The most layers that each of a stencil's buffers can have on a device.
Index room_for_layers(const Stencil& stencil, const DeviceContext& accelerator,
                      Index workspace_bytes);

/// A device's layers stay on it if they fit, halos included. Else they pass through it, a stage at
/// a time.
class DeviceSlab final : public Slab, private GroupWorker {
 public:
  DeviceSlab(const PassContext& pass, Range layers, const StencilDevice& device, LoopTotals& totals,
             bool master_spins);
  ~DeviceSlab() override;

  bool streams() const { return streams_; }
  /// Before the halos start, since their copies must not lose their buffers.
  void open();
  /// After the pass: collects what it has emitted.
  void collect();

 private:
  struct Buffer {
    ArrayData* array;
    Access access;
    Mirror* mirror = nullptr;
  };

  Range readable(Range some_layers) const;
  void cover(Range some_layers);
  void start_copies(Direction direction, Range some_layers);
  bool copies_landed();
  void pass_arguments(const Tiling& tiling);

  TileCosts costs() const override;
  std::deque<Stage> plan_stages() override;
  bool try_begin(const Stage& stage) override;
  bool try_end(const Stage& stage) override;
  void look_ahead() override;
  void add_workers(Master& master, const Tiling& tiling) override;
  double busy_seconds() const override;

  const StencilDevice* device_;
  LoopTotals* totals_;
  Index room_;
  bool streams_;
  double copy_seconds_before_;
  std::vector<Buffer> tables_;
  std::vector<Buffer> buffers_;  // In the order of the kernel's arguments.
  std::vector<StagingRing::Ticket> tickets_;
  bool copying_ = false;  // For the stage that is to begin or end.
  bool looked_ahead_ = false;
};

}  // namespace scfree::detail
