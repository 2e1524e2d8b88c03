#pragma once

#include <string>
#include <vector>

#include "codegen/kernel.hpp"
#include "engine/loop_totals.hpp"
#include "patterns/mesh/mesh_state.hpp"

namespace scfree::detail {

/// One loop over a mesh, with its arguments checked.
class MeshJob final : public Routine {
 public:
  /// Throws `InputError`.
  MeshJob(MeshState& mesh, const MeshLoop& loop);

  MeshState& mesh() const { return *mesh_; }
  const MeshLoop& loop() const { return *loop_; }
  bool over_edges() const { return loop_->over == Location::edges; }
  std::span<const Parameter> parameters() const override { return parameters_.all(); }
  /// The mesh's array for the parameter at `position`, or null.
  MeshValues* array(std::size_t position) const { return arrays_[position]; }
  /// Those that edges read at their ends.
  std::vector<MeshValues*> read_at_ends() const;
  /// What `element` is read from, or null if the function does not name it.
  MeshValues* numbers() const { return numbers_; }
  /// How many ends of an edge, the last ones, visit it.
  int visiting_ends() const;
  bool has_reductions() const;
  LoopTotals& totals() { return totals_; }

  /// What it does with a part's arrays, in a kernel's order: the tables, the mesh's arrays, the
  /// numbers if it has any, and in a loop over edges the lists.
  std::vector<RowUse> uses(std::size_t part, bool with_ghosts) const;
  std::size_t table_count() const;

  const std::string& key() const override { return key_; }
  const Source& source() const override { return *loop_->source; }
  const RecoveryLog* recovery() const override { return &mesh_->machine().history(); }
  bool has_cpu_code() const override { return true; }
  bool has_device_code() const override { return true; }
  std::optional<std::string> unsupported_reason(const DeviceContext& accelerator) const override;
  std::optional<std::string> irreproducibility() const override;
  KernelPlan plan(const Capabilities& capabilities, int group_size) const override;

 private:
  void bind(std::size_t position);
  int best_group_size(const Capabilities& capabilities, int usual) const;
  const Lists& lists() const { return *mesh_->parts().front().lists; }

  MeshState* mesh_;
  const MeshLoop* loop_;
  ParameterList parameters_;
  LoopTotals totals_;
  std::vector<MeshValues*> arrays_;
  MeshValues* numbers_ = nullptr;
  std::string key_;
};

}  // namespace scfree::detail
