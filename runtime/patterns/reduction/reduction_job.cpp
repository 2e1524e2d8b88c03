#include "patterns/reduction/reduction_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/block.hpp"
#include "codegen/kernel_id.hpp"
#include "codegen/kernel_writer.hpp"
#include "codegen/output_analysis.hpp"
#include "codegen/reproducible.hpp"
#include "codegen/user_text.hpp"
#include "patterns/reduction/kernel_source.hpp"

namespace scfree::detail {
namespace {

Access access_of(Role role) {
  if (role == Role::in_out) return Access::update;
  return role == Role::in ? Access::read : role == Role::out ? Access::write : Access::read_all;
}

/// The positions of the outputs that need zeros.
const std::vector<std::size_t>& outputs_to_clear(KernelStats& record, const ReductionLoop& loop,
                                                 std::span<const Parameter> parameters) {
  using Positions = std::vector<std::size_t>;
  if (record.own.has_value()) return std::any_cast<Positions&>(record.own);
  Positions positions;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (needs_zeros(*loop.source, parameters, i, loop.block)) positions.push_back(i);
  }
  return record.own.emplace<Positions>(std::move(positions));
}

}  // namespace

ReductionJob::ReductionJob(Machine& machine, const ReductionLoop& loop)
    : loop_(&loop),
      parameters_(machine, *loop.source, loop.arguments, loop.count, loop.accesses),
      part_(loop.own_rows ? Range{0, loop.count} : machine.own_part(loop.count)),
      grain_(machine.settings().reproducible && loop.block != nullptr
                 ? std::max<Index>(1, loop.block->reproducible_grain)
                 : 1),
      totals_(machine, parameters_),
      key_(kernel_id(
          hash_kernel(*loop.source, loop.real, parameters_.all(), loop.block).add("reduction"))),
      register_bytes_(machine.settings().register_bytes()),
      cpu_slots_(machine.cpu_slots() + 1) {
  if (!has_cpu_code() && !has_device_code())
    throw InputError(fmt::format("{} has neither CPU nor OpenCL code", subject()));
  if (loop.block != nullptr) check_shape(*loop.source, *loop.block);
  cleared_ = outputs_to_clear(machine.record(key_), loop, parameters());
  Index cached_row_bytes = 0;  // Of the rows that must stay in a slot's cache between two uses.
  for (std::size_t i = 0; i < parameters().size(); ++i) {
    const Parameter& parameter = parameters()[i];
    if (parameter.array == nullptr) continue;
    if (parameter.spread && loop.own_rows)
      parameters_.refuse(parameter, "is spread, but each rank has rows of its own");
    arrays_.push_back({parameter.array, access_of(parameter.role)});
    if (parameter.role == Role::in_out) recovery_ = &machine.array_history();
    const HostRows& host = parameter.array->host();
    const bool is_cleared = clears_rows() && std::ranges::count(cleared_, i) > 0;
    if (is_cleared || host.store != nullptr) cached_row_bytes += host.row_bytes;
  }
  if (cached_row_bytes > 0) cpu_step_ = round_up(RowBuffer::capacity(cached_row_bytes), grain_);
}

/// One set of lanes, once the loop is long enough for every slot to have some.
Index ReductionJob::full_cpu_task() const {
  const auto lanes = static_cast<Index>(2 * register_bytes_ / sizeof(float));
  return part_.size() >= 4 * lanes * std::ssize(cpu_slots_) ? lanes : 1;
}

ReductionJob::CpuSlot ReductionJob::make_cpu_slot(int number) {
  CpuSlot slot{totals_.operands_of(number), {}};
  for (std::size_t i = 0; i < parameters().size(); ++i) {
    const Parameter& parameter = parameters()[i];
    slot.operands[i].needs_zeros = std::ranges::count(cleared_, i) > 0;
    if (parameter.array != nullptr && parameter.array->host().store != nullptr)
      slot.buffers.try_emplace(i, parameter.array->host(), access_of(parameter.role));
  }
  return slot;
}

void ReductionJob::clear_outputs(std::span<const Operand> operands, Range rows) const {
  for (const std::size_t position : cleared_) {
    const Index row_bytes = parameters()[position].array->host().row_bytes;
    std::fill_n(static_cast<std::byte*>(operands[position].values) + rows.begin * row_bytes,
                rows.size() * row_bytes, std::byte{});
  }
}

void ReductionJob::run_on_cpu(int slot, Range task) {
  std::unique_ptr<CpuSlot>& own = cpu_slots_[slot];
  if (!own) own = std::make_unique<CpuSlot>(make_cpu_slot(slot));
  const Index step = std::min(cpu_step_, task.size());
  for (Index begin = task.begin; begin < task.end; begin += step) {
    const Range rows{begin, std::min(begin + step, task.end)};
    for (auto& [position, buffer] : own->buffers)
      own->operands[position].values = buffer.open(rows);
    if (clears_rows()) clear_outputs(own->operands, rows);
    loop_->cpu_task(loop_->function, rows, own->operands.data(), register_bytes_);
    for (auto& [position, buffer] : own->buffers) buffer.close();
  }
}

std::optional<std::string> ReductionJob::unsupported_reason(
    const DeviceContext& accelerator) const {
  if (loop_->block != nullptr) {
    if (auto found = unsupported_reason_for(*loop_->block, accelerator.device.capabilities()))
      return found;
  }
  // A block function's text may ask SCFREE_F64 for itself.
  return unsupported_reason_for(*loop_->source, parameters(), accelerator, loop_->block == nullptr);
}

std::optional<std::string> ReductionJob::irreproducibility() const {
  return why_irreproducible(*loop_->source, parameters(), loop_->block);
}

KernelPlan ReductionJob::plan(const Capabilities& capabilities, int group_size) const {
  return plan_reduction_kernel(*loop_, parameters(), capabilities, group_size);
}

void ReductionJob::begin_on(DeviceContext& accelerator, cl::Kernel& kernel, cl_uint position) {
  totals_.begin_on(accelerator);
  totals_.pass_to(accelerator, kernel, position);
}

void ReductionJob::gather() {
  for (const Parameter& parameter : parameters()) {
    if (is_output(parameter.role) && !parameter.spread) parameter.array->fetch(part_);
  }
  totals_.gather();
}

Index ReductionJob::exchange(const Machine& machine) {
  Index bytes = totals_.exchange(machine.ranks());
  for (const Parameter& parameter : parameters()) {
    if (!is_output(parameter.role) || parameter.spread || loop_->own_rows) continue;
    machine.exchange_rows(count(), {0, count()},
                          std::span(parameter.array->host().values, parameter.bytes()));
    bytes += parameter.bytes();
  }
  return bytes;
}

}  // namespace scfree::detail
