#pragma once

#include <vector>

#include "patterns/stencil/cpu_plan.hpp"
#include "patterns/stencil/plane_store.hpp"

namespace scfree::detail {

/// What one pass does.
struct PassSteps {
  int count = 1;
  bool emits = false;  ///< In its last step.
};

/// One CPU slot's loop around a stencil. It takes a tile through all the steps of a pass in one go,
/// as a wavefront: when a plane has been read, each step can compute one more of its own. A step
/// covers less of the halos than the one before, and the last covers only the tile.
///
/// A grid of one dimension is one row here, and so lies along x.
class TileSweeper {
 public:
  /// `operands` are the slot's own, with its totals.
  TileSweeper(const Stencil& stencil, const CpuPlan& plan, std::vector<Operand> operands,
              std::size_t register_bytes);
  TileSweeper(const TileSweeper&) = delete;
  TileSweeper& operator=(const TileSweeper&) = delete;

  void run(Range layers, Index column, PassSteps steps);

 private:
  using Box = Axes<Range>;

  struct OpenField {
    const Field* field;
    Index value_bytes;
    PlaneStore store;
    std::vector<std::byte*> around;
    const std::byte* grid = nullptr;  // Where its cell 0 would be.
    FieldPlanes planes{};
  };

  void sweep(const Box& tile);
  void load(Index z);
  void load_row(const std::byte* row, std::byte* to, Index value_bytes) const;
  void compute(int step, Index z);
  void aim_ahead(OpenField& open, int step, Index z, Index y) const;
  void keep_edges(const OpenField& open, const Box& region, const Box& computed) const;
  void clamp_edges(std::byte* plane, Index value_bytes, const Box& region) const;
  void store(const OpenField& open, Index z) const;
  /// Where the cell is in a plane, and in a grid.
  Index in_plane(Index y, Index x) const { return (y - origin_.y) * patch_.pitch + x - origin_.x; }
  Index in_grid(Index z, Index y) const { return (z * extents_.y + y) * extents_.x; }

  const Stencil* stencil_;
  const CpuPlan* plan_;
  std::size_t register_bytes_;
  bool line_;
  bool bypasses_cache_;
  Axes<Index> extents_;
  Axes<int> reach_;
  Box inner_;  // The cells that the function is called for.
  Patch patch_;
  std::vector<OpenField> fields_;
  std::vector<Operand> operands_;

  PassSteps steps_;
  std::vector<Box> regions_;  // By step; 0 is what is read.
  Axes<Index> origin_;
  Index ahead_cells_ = 0;  // What each step fetches of a row.
};

}  // namespace scfree::detail
