#include "patterns/reduction/reduction_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "patterns/function/block.hpp"
#include "patterns/function/kernel_writer.hpp"
#include "patterns/function/reproducible.hpp"
#include "patterns/function/user_text.hpp"
#include "patterns/reduction/kernel_source.hpp"

namespace scfree::detail {
namespace {

/// Everything that the kernel's source depends on.
std::string key_of(const ReductionLoop& loop, const ParameterList& parameters) {
  const BlockShape shape = loop.block != nullptr ? *loop.block : BlockShape{};
  // A module that is loaded again may have other text at the same address.
  const std::size_t text =
      std::hash<std::string_view>{}(loop.block != nullptr ? "" : loop.source->text);
  return fmt::format("{} {} {} {}{}", loop.identity, text, loop.real.name, detail::key_of(shape),
                     parameters.key());
}

Access access_of(Role role) {
  return role == Role::in ? Access::read : role == Role::out ? Access::write : Access::read_all;
}

}  // namespace

ReductionJob::ReductionJob(const Machine& machine, const ReductionLoop& loop)
    : loop_(&loop),
      parameters_(machine, *loop.source, loop.arguments, loop.count, loop.accesses),
      part_(loop.own_rows ? Range{0, loop.count} : machine.own_part(loop.count)),
      grain_(machine.settings().reproducible && loop.block != nullptr
                 ? std::max<Index>(1, loop.block->reproducible_grain)
                 : 1),
      totals_(machine, parameters_),
      key_(key_of(loop, parameters_)),
      register_bytes_(machine.settings().register_bytes()),
      cpu_slots_(machine.cpu_slots() + 1) {
  if (!has_cpu_code() && !has_device_code())
    throw InputError(fmt::format("{} has neither CPU nor OpenCL code", subject()));
  if (loop.block != nullptr) check_shape(*loop.source, *loop.block);
  for (const Parameter& parameter : parameters()) {
    if (parameter.array == nullptr) continue;
    if (parameter.spread && loop.own_rows)
      parameters_.refuse(parameter, "is spread, but each rank has rows of its own");
    arrays_.push_back({parameter.array, access_of(parameter.role)});
    const HostRows& host = parameter.array->host();
    if (host.store != nullptr) stored_row_bytes_ += host.row_bytes;
  }
}

std::string ReductionJob::subject() const { return describe(*loop_->source); }

/// One set of lanes, once the loop is long enough for every slot to have some.
Index ReductionJob::full_cpu_task() const {
  const auto lanes = static_cast<Index>(2 * register_bytes_ / sizeof(float));
  return part_.size() >= 4 * lanes * std::ssize(cpu_slots_) ? lanes : 1;
}

ReductionJob::CpuSlot ReductionJob::make_cpu_slot(int number) {
  CpuSlot slot{totals_.operands_of(number), {}};
  for (std::size_t i = 0; i < parameters().size(); ++i) {
    const Parameter& parameter = parameters()[i];
    if (parameter.array != nullptr && parameter.array->host().store != nullptr)
      slot.buffers.try_emplace(i, parameter.array->host(), access_of(parameter.role));
  }
  return slot;
}

void ReductionJob::run_on_cpu(int slot, Range task) {
  std::unique_ptr<CpuSlot>& own = cpu_slots_[slot];
  if (!own) own = std::make_unique<CpuSlot>(make_cpu_slot(slot));
  const Index step =
      own->buffers.empty() ? task.size() : round_up(RowBuffer::capacity(stored_row_bytes_), grain_);
  for (Index begin = task.begin; begin < task.end; begin += step) {
    const Range rows{begin, std::min(begin + step, task.end)};
    for (auto& [position, buffer] : own->buffers)
      own->operands[position].values = buffer.open(rows);
    loop_->cpu_task(loop_->function, rows, own->operands.data(), register_bytes_);
    for (auto& [position, buffer] : own->buffers) buffer.close();
  }
}

std::optional<std::string> ReductionJob::obstacle(const Accelerator& accelerator) const {
  if (loop_->block != nullptr) {
    if (auto found = obstacle_for(*loop_->block, accelerator.device.capabilities())) return found;
  }
  // A block function's text may ask SCFREE_F64 for itself.
  return obstacle_for(*loop_->source, parameters(), accelerator, loop_->block == nullptr);
}

std::optional<std::string> ReductionJob::irreproducibility() const {
  return why_irreproducible(*loop_->source, parameters(), loop_->block);
}

KernelPlan ReductionJob::plan(const Capabilities& capabilities, int group_size) const {
  return plan_reduction_kernel(*loop_, parameters(), capabilities, group_size);
}

void ReductionJob::begin_on(Accelerator& accelerator, cl::Kernel& kernel, cl_uint position) {
  totals_.begin_on(accelerator);
  totals_.pass_to(accelerator, kernel, position);
}

void ReductionJob::gather() {
  for (const Parameter& parameter : parameters()) {
    if (parameter.role == Role::out && !parameter.spread) parameter.array->fetch(part_);
  }
  totals_.gather();
}

Index ReductionJob::exchange(const Machine& machine) {
  Index bytes = totals_.exchange(machine.ranks());
  for (const Parameter& parameter : parameters()) {
    if (parameter.role != Role::out || parameter.spread || loop_->own_rows) continue;
    machine.exchange_rows(count(), {0, count()},
                          std::span(parameter.array->host().values, parameter.bytes()));
    bytes += parameter.bytes();
  }
  return bytes;
}

}  // namespace scfree::detail
