#pragma once

#include <deque>
#include <optional>

#include "engine/halo_exchange.hpp"
#include "patterns/stencil/balance.hpp"
#include "patterns/stencil/tile_sweeper.hpp"
#include "schedule/master.hpp"
#include "schedule/policies/dynamic.hpp"

namespace scfree::detail {

/// What the slabs of one pass have in common.
struct PassContext {
  Machine* machine;
  const Stencil* stencil;
  const Halos* halos;
  PassSteps steps;
  std::string_view name;  ///< In the trace.
};

/// The layers that the CPU's slots, or one device's, compute in a pass. They run in *stages*, each
/// with a master that deals out its tiles; so the interior need not wait for the halos.
class Slab {
 public:
  Slab(const PassContext& pass, Range layers, WorkerStats& stats);
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;
  virtual ~Slab() = default;

  /// Does what can be done without waiting. Returns whether anything happened.
  bool advance(double time);
  bool done() const { return planned_ && stages_.empty(); }
  /// Once it is done: counts its cells as the worker's elements, and says how it went.
  Balance::TimingSample finish(double start);

 protected:
  struct Stage {
    Tiling tiling;
    bool needs_halos;
  };

  virtual TileCosts costs() const = 0;
  /// By default the interior and then the ends, unless it is too thin for that.
  virtual std::deque<Stage> plan_stages();
  /// Each is called until it returns true, before and after a stage's tiles.
  virtual bool try_begin(const Stage& /*stage*/) { return true; }
  virtual bool try_end(const Stage& /*stage*/) { return true; }
  /// Called while tiles run.
  virtual void look_ahead() {}
  virtual void add_workers(Master& master, const Tiling& tiling) = 0;
  /// Its time, less what it waited for halos.
  virtual double busy_seconds() const { return stats_->busy_seconds - busy_before_; }

  const PassContext& pass() const { return *pass_; }
  Range layers() const { return layers_; }
  Stage whole_stage(Range some_layers) const;
  /// Stops the slots and waits for them. A derived class calls it before what they use goes.
  void abandon() { master_.reset(); }

 private:
  const PassContext* pass_;
  Range layers_;
  WorkerStats* stats_;
  Index elements_before_;
  double busy_before_;
  double done_at_ = 0;
  bool planned_ = false;
  std::deque<Stage> stages_;
  DynamicPolicy policy_;
  std::optional<Master> master_;
};

}  // namespace scfree::detail
