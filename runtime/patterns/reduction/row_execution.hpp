#pragma once

#include <map>
#include <vector>

#include "engine/execution.hpp"
#include "memory/row_buffer.hpp"

namespace scfree::detail {

/// A generalized reduction: one stage, whose tasks are this rank's rows, for all workers to share.
class RowExecution final : public Execution {
 public:
  /// `part` stands in for this rank's rows.
  RowExecution(Context& context, const Loop& loop, ReductionLoop call, std::optional<Range> part);

  DeviceSelector::Constraints constraints() override;
  std::optional<Range> pool() const override { return part_; }
  std::unique_ptr<Sample> sample(const CompiledKernel& built, SampleSite site) const override;
  HaloPlan begin_pass(const Pass& pass) override;
  std::vector<Assignment> assign(std::span<const ReadyDevice> ready, bool halos_arrived) override;
  void end_pass(const LoadBalancer::TimedPass& timing) override;
  bool may_leave_results() const override;
  Index share_outputs() override;
  void balance_ranks() override;

 private:
  struct CpuSlot {
    std::vector<Operand> operands;
    std::map<std::size_t, RowBuffer> buffers;  // By position, for the arrays that are in stores.
  };

  /// Lanes clear their own copies of the rows instead.
  bool clears_rows() const { return call_.source->kind != FunctionKind::lanes; }
  bool is_cleared(std::size_t position) const { return std::ranges::count(cleared_, position) > 0; }
  /// Whether every rank is to get all of its rows.
  bool is_shared_output(const Parameter& parameter) const {
    return is_output(parameter.role) && !parameter.spread && !call_.own_rows;
  }
  /// Workers meet at multiples of `unit`.
  Stage plan_stage(Index unit);
  CpuSlot make_cpu_slot(int number);
  void run_on_cpu(int slot, Range task);

  ReductionLoop call_;
  Range part_;
  Index grain_;
  std::span<const std::size_t> cleared_;
  Index cpu_step_ = unlimited;  // The most rows for one call of the function.
  std::size_t register_bytes_;
  double seconds_ = 0;
  std::vector<std::unique_ptr<CpuSlot>> cpu_slots_;  // Each made by its own thread, at first use.
};

}  // namespace scfree::detail
