#pragma once

#include <map>
#include <optional>
#include <vector>

#include <scfree/detail/loop.hpp>

#include "codegen/kernel.hpp"
#include "engine/context.hpp"
#include "engine/loop_totals.hpp"
#include "memory/row_buffer.hpp"

namespace scfree::detail {

/// One generalized reduction.
class ReductionJob final : public Job {
 public:
  ReductionJob(Machine& machine, const ReductionLoop& loop);

  /// In a cluster, after the pass: gets this rank's results ready to send.
  void gather();
  /// Once every rank has gathered: combines their results. Returns the bytes that each then has.
  Index exchange(const Machine& machine);
  /// Combines the totals into the caller's.
  void deliver() { totals_.deliver(); }

  const std::string& key() const override { return key_; }
  const Source& source() const override { return *loop_->source; }
  std::span<const Parameter> parameters() const override { return parameters_.all(); }
  const RecoveryLog* recovery() const override { return recovery_; }
  Index count() const override { return loop_->count; }
  Range part() const override { return part_; }
  Index grain() const override { return grain_; }
  std::span<const ArrayUse> arrays() const override { return arrays_; }

  bool has_cpu_code() const override { return loop_->cpu_task != nullptr; }
  Index full_cpu_task() const override;
  void run_on_cpu(int slot, Range task) override;

  bool has_device_code() const override { return !loop_->source->text.empty(); }
  std::optional<std::string> unsupported_reason(const DeviceContext& accelerator) const override;
  std::optional<std::string> irreproducibility() const override;
  KernelPlan plan(const Capabilities& capabilities, int group_size) const override;
  Index workspace_bytes(const DeviceContext& accelerator) const override {
    return totals_.bytes_on(accelerator);
  }
  void begin_on(DeviceContext& accelerator, cl::Kernel& kernel, cl_uint position) override;
  void end_on(DeviceContext& accelerator) override { totals_.end_on(accelerator); }

 private:
  struct CpuSlot {
    std::vector<Operand> operands;
    std::map<std::size_t, RowBuffer> buffers;  // By position, for the arrays that are in stores.
  };

  CpuSlot make_cpu_slot(int number);
  /// Lanes clear their own copies of the rows instead.
  bool clears_rows() const { return source().kind != FunctionKind::lanes; }
  void clear_outputs(std::span<const Operand> operands, Range rows) const;

  const ReductionLoop* loop_;
  ParameterList parameters_;
  Range part_;
  Index grain_;
  LoopTotals totals_;
  std::vector<ArrayUse> arrays_;
  const RecoveryLog* recovery_ = nullptr;
  std::span<const std::size_t> cleared_;
  Index cpu_step_ = unlimited;  // The most rows for one call of it.
  std::string key_;
  std::size_t register_bytes_;
  std::vector<std::unique_ptr<CpuSlot>> cpu_slots_;  // Each made by its own thread, at first use.
};

}  // namespace scfree::detail
