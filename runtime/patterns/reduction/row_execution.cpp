#include "patterns/reduction/row_execution.hpp"

#include <algorithm>

#include "codegen/output_analysis.hpp"
#include "data/array_state.hpp"
#include "patterns/reduction/kernel_source.hpp"
#include "patterns/reduction/row_sample.hpp"

namespace scfree::detail {
namespace {

Access access_of(Role role) {
  return role == Role::in_out ? Access::update : role == Role::out ? Access::write : Access::read;
}

const std::vector<std::size_t>& outputs_to_clear(KernelStats& stats, const Kernel& kernel) {
  if (stats.cleared_outputs) return *stats.cleared_outputs;
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (needs_zeros(*kernel.source, kernel.parameters, i, kernel.block)) positions.push_back(i);
  }
  return stats.cleared_outputs.emplace(std::move(positions));
}

}  // namespace

RowExecution::RowExecution(Context& context, const Loop& loop, ReductionLoop call,
                           std::optional<Range> part)

    : Execution(context, loop, call.count, call.accesses, call.block, call.cpu_task != nullptr),
      call_(std::move(call)),
      part_(part.value_or(call_.own_rows ? Range{0, call_.count}
                                         : context.rows.own_part(call_.count))),
      grain_(context.settings.reproducible && call_.block != nullptr
                 ? std::max<Index>(1, call_.block->reproducible_grain)
                 : 1),
      register_bytes_(context.settings.register_bytes()),
      cpu_slots_(context.cpu.slots() + 1) {
  edit_kernel().id.add("reduction");
  edit_kernel().write = [this](const Capabilities& device, int group_size) {
    return plan_reduction_kernel(call_, kernel().parameters, device, group_size);
  };
  cleared_ = outputs_to_clear(context.kernels.stats_of(kernel()), kernel());

  Index cached_row_bytes = 0;  // Of the rows that must stay in a slot's cache between two uses.
  for (std::size_t i = 0; i < kernel().parameters.size(); ++i) {
    const Parameter& parameter = kernel().parameters[i];
    if (parameter.array == nullptr) continue;
    if (parameter.spread && call_.own_rows)
      parameters().refuse(parameter, "is spread, but each rank has rows of its own");
    const HostRows& host = parameter.array->host();
    if ((clears_rows() && is_cleared(i)) || host.store != nullptr)
      cached_row_bytes += host.row_bytes;
  }
  if (cached_row_bytes > 0) cpu_step_ = round_up(RowBuffer::capacity(cached_row_bytes), grain_);
}

DeviceSelector::Constraints RowExecution::constraints() {
  const bool updates = std::ranges::count(kernel().parameters, Role::in_out, &Parameter::role) > 0;
  return {updates ? &context().recovery.arrays : nullptr};
}

std::unique_ptr<Sample> RowExecution::sample(const CompiledKernel& /*built*/,
                                             SampleSite site) const {
  return site.idle.empty() ? nullptr : std::make_unique<RowSample>(call_, site);
}

HaloPlan RowExecution::begin_pass(const Pass& /*pass*/) {
  for (const Argument& argument : call_.arguments) {
    if (is_output(argument.role) && argument.array != nullptr) argument.array->mark_changed();
  }
  for (const Parameter& parameter : kernel().parameters) {
    if (parameter.role == Role::out) parameter.array->invalidate(parameter.array->all_rows());
    // Other ranks update them.
    if (parameter.role == Role::in_out && part_.empty()) parameter.array->drop_outdated_copies();
  }
  return {};
}

std::vector<Assignment> RowExecution::assign(std::span<const ReadyDevice> ready,
                                             bool /*halos_arrived*/) {
  if (part_.empty()) return {};
  Index unit = grain_;
  for (const Parameter& parameter : kernel().parameters)
    unit = std::max(unit, is_output(parameter.role) ? parameter.array->border_rows() : 1);
  std::vector<Assignment> all;
  all.push_back({.devices = {ready.begin(), ready.end()},
                 .on_cpu = true,
                 .is_shared = true,
                 .elements = part_.size()});
  all.back().stages.push_back(plan_stage(unit));
  return all;
}

Stage RowExecution::plan_stage(Index unit) {
  // One set of lanes, once the loop is long enough for every slot to have some.
  const auto lanes = static_cast<Index>(2 * register_bytes_ / sizeof(float));
  Stage stage{
      .tasks = part_,
      .policy = make_policy(context(), {call_.count, std::max(grain_of(call_.count), unit), unit}),
      .arrays = table_uses(),
      .grain = grain_,
      .cpu_task = [this](int slot, Range task) { run_on_cpu(slot, task); },
      .full_cpu_task = part_.size() >= 4 * lanes * std::ssize(cpu_slots_) ? lanes : 1,
  };
  for (std::size_t i = 0; i < kernel().parameters.size(); ++i) {
    const Parameter& parameter = kernel().parameters[i];
    if (!is_row(parameter.role)) continue;
    stage.arrays.push_back({parameter.array, parameter.role == Role::out ? Range{} : part_,
                            parameter.role == Role::in ? Range{} : part_, i, Mapping::segments});
  }
  return stage;
}

RowExecution::CpuSlot RowExecution::make_cpu_slot(int number) {
  CpuSlot slot{totals().operands_of(number), {}};
  for (std::size_t i = 0; i < kernel().parameters.size(); ++i) {
    const Parameter& parameter = kernel().parameters[i];
    slot.operands[i].needs_zeros = is_cleared(i);
    if (parameter.array != nullptr && parameter.array->host().store != nullptr)
      slot.buffers.try_emplace(i, parameter.array->host(), access_of(parameter.role));
  }
  return slot;
}

void RowExecution::run_on_cpu(int slot, Range task) {
  std::unique_ptr<CpuSlot>& own = cpu_slots_[slot];
  if (!own) own = std::make_unique<CpuSlot>(make_cpu_slot(slot));
  const Index step = std::min(cpu_step_, task.size());
  for (Index begin = task.begin; begin < task.end; begin += step) {
    const Range rows{begin, std::min(begin + step, task.end)};
    for (auto& [position, buffer] : own->buffers)
      own->operands[position].values = buffer.open(rows);
    for (const std::size_t position : cleared_.first(clears_rows() ? cleared_.size() : 0)) {
      const Index row_bytes = kernel().parameters[position].array->host().row_bytes;
      std::fill_n(static_cast<std::byte*>(own->operands[position].values) + rows.begin * row_bytes,
                  rows.size() * row_bytes, std::byte{});
    }
    call_.cpu_task(call_.function, rows, own->operands.data(), register_bytes_);
    for (auto& [position, buffer] : own->buffers) buffer.close();
  }
}

void RowExecution::end_pass(const LoadBalancer::TimedPass& timing) {
  seconds_ = timing.seconds;
  for (const Parameter& parameter : kernel().parameters) {
    if (!is_output(parameter.role)) continue;
    if (parameter.array->is_view() || (context().ranks.size() > 1 && !parameter.spread))
      parameter.array->fetch(part_);
  }
}

bool RowExecution::may_leave_results() const {
  return std::ranges::any_of(kernel().parameters, [](const Parameter& parameter) {
    return is_output(parameter.role) && parameter.array->is_stale();
  });
}

void RowExecution::balance_ranks() {
  if (!call_.own_rows)
    context().rows.record(call_.count, hash_function(*call_.source, call_.real).value(), seconds_);
}

Index RowExecution::share_outputs() {
  Index bytes = 0;
  for (const Parameter& parameter : kernel().parameters) {
    if (!is_shared_output(parameter)) continue;
    context().ranks.exchange_rows([&](int rank) { return context().rows.part(call_.count, rank); },
                                  {0, call_.count},
                                  std::span(parameter.array->host().values, parameter.bytes()));
    bytes += parameter.bytes();
  }
  return bytes;
}

}  // namespace scfree::detail
