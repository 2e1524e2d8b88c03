#pragma once

#include "engine/execution.hpp"
#include "patterns/mesh/mesh_state.hpp"

namespace scfree::detail {

/// One loop over a mesh: each worker runs the parts that it owns.
class MeshExecution final : public Execution {
 public:
  /// Any `numbers` stand in for the mesh's. Throws `InputError`.
  MeshExecution(MeshState& mesh, const Loop& loop, const MeshLoop& call, MeshValues* numbers);

  const MeshState& mesh() const { return *mesh_; }
  const MeshLoop& call() const { return call_; }
  bool over_edges() const { return call_.over == Location::edges; }
  /// What all parts' lists have in common.
  const Lists& lists() const { return *mesh_->parts().front().lists; }

  /// The mesh's array for the parameter at `position`, or null.
  MeshValues* array(std::size_t position) const { return call_.arguments[position].mesh_array; }
  /// What `element` is read from, or null if the function does not name it.
  MeshValues* numbers() const { return numbers_; }
  /// What a kernel's arguments call those, and the `number`th of `Lists::arrays`.
  std::size_t id_of_numbers() const { return call_.arguments.size(); }
  std::size_t id_of_list(std::size_t number) const { return id_of_numbers() + 1 + number; }

  DeviceSelector::Constraints constraints() override;
  std::unique_ptr<Sample> sample(const CompiledKernel& built, SampleSite site) const override;
  Index partition(const DeviceSelector& selector, double seconds_left) override;
  HaloPlan begin_pass(const Pass& pass) override;
  std::vector<Assignment> assign(std::span<const ReadyDevice> ready, bool halos_arrived) override;
  void end_pass(const LoadBalancer::TimedPass& timing) override { mesh_->record(timing); }

 private:
  /// A CPU slot's, for one part.
  struct SlotOperands {
    std::size_t part = 0;
    std::vector<Operand> operands;
  };

  void check_array(std::size_t position) const;
  std::vector<ArrayUse> uses(std::size_t part, bool with_ghosts) const;
  Stage plan_stage(std::size_t part, Range tasks, bool with_ghosts, const ReadyDevice* owner);
  std::unique_ptr<Policy> policy_for(const Part& part, Range tasks, const ReadyDevice* owner) const;
  CpuTask cpu_task_for(std::size_t part);

  MeshState* mesh_;
  MeshLoop call_;
  std::vector<MeshValues*> read_at_ends_;
  MeshValues* numbers_ = nullptr;
  std::vector<SlotOperands> slots_;  // Each made by its own thread.
};

}  // namespace scfree::detail
