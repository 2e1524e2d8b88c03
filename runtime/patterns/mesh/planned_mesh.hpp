#pragma once

#include "patterns/mesh/block_layout.hpp"
#include "patterns/mesh/mesh_state.hpp"
#include "patterns/mesh/rank_plan.hpp"

namespace scfree::detail {

/// A mesh whose edges the caller gave. Its parts are ranges of blocks.
class PlannedMesh final : public MeshState {
 public:
  PlannedMesh(Context& context, Index nodes, RankPlan plan);

  bool has_hubs() const override { return !blocks_.empty() && blocks_.front().block.spread > 0; }

  /// The host has all of the plan, and each array is kept for itself.
  std::vector<DataUse> checkpointed(std::vector<DataUse> uses) override { return uses; }
  Index bytes() const override { return 0; }
  void fetch_all() override {}
  void save(int /*threads*/) override {}
  void restore() override {}

 private:
  void divide(const Demand& demand) override;
  void follow_shares();
  bool split_oversized(const Demand& demand);

  Part whole_;
  std::vector<WeighedBlock> blocks_;
  WorkScale scale_;
  std::vector<Cut> cuts_;
};

}  // namespace scfree::detail
