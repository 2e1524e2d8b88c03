#pragma once

#include "patterns/irregular/mesh_state.hpp"
#include "patterns/irregular/rank_plan.hpp"
#include "patterns/irregular/seating.hpp"

namespace scfree::detail {

/// A mesh whose edges the caller gave. Its parts are ranges of blocks.
class PlannedMesh final : public MeshState {
 public:
  PlannedMesh(std::shared_ptr<Machine> machine, Index nodes, RankPlan plan);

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
