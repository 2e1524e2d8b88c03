#include "patterns/reduction/reduction_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "patterns/pass.hpp"
#include "patterns/reduction/kernel_source.hpp"
#include "patterns/user_text.hpp"

namespace scfree::detail {
namespace {

/// Everything that the kernel's source depends on.
std::string key_of(const ReductionLoop& loop, std::span<const Parameter> parameters) {
  const BlockShape shape = loop.block != nullptr ? *loop.block : BlockShape{};
  std::string key =
      fmt::format("{} {} {} {} {} {}", loop.identity, loop.real.name, shape.group_size,
                  shape.elements_per_item, shape.scratch_bytes, shape.registers);
  for (const Parameter& parameter : parameters) {
    const bool by_element = parameter.role == Role::in || parameter.role == Role::out;
    fmt::format_to(std::back_inserter(key), ",{} {} {} {} {}", static_cast<int>(parameter.role),
                   parameter.type.name, by_element ? 0 : parameter.rows, parameter.columns,
                   static_cast<const void*>(parameter.operation));
  }
  return key;
}

/// Equal on ranks that run the same function, with totals and outputs of the same sizes.
Index purpose_of(const ReductionLoop& loop) {
  const auto name = static_cast<Index>(std::hash<std::string_view>{}(loop.source->name));
  Index purpose = detail::purpose_of({name, loop.count});
  for (const Argument& argument : loop.arguments) {
    if (argument.role != Role::reduction && argument.role != Role::out) continue;
    const UntypedArray* array = argument.array;
    purpose = detail::purpose_of({purpose, static_cast<Index>(argument.type.bytes),
                                  array != nullptr ? array->columns() : argument.value_count,
                                  array != nullptr && array->is_spread() ? 1 : 0});
  }
  return purpose;
}

Access access_of(Role role) {
  return role == Role::in ? Access::read : role == Role::out ? Access::write : Access::read_all;
}

}  // namespace

ReductionJob::ReductionJob(const Machine& machine, const ReductionLoop& loop)
    : loop_(&loop),
      parameters_(machine, loop),
      part_(machine.ranks().own_part(loop.count)),
      layout_(parameters()),
      key_(key_of(loop, parameters())),
      register_bytes_(machine.settings().register_bytes()),
      merging_threads_(std::max(1, machine.cpu_slots())),
      cpu_slots_(machine.cpu_slots() + 1) {
  if (!has_cpu_code() && !has_device_code())
    throw InputError(fmt::format("{} has neither CPU nor OpenCL code", subject()));
  if (loop.block != nullptr && (loop.block->group_size < 0 || loop.block->elements_per_item < 1 ||
                                loop.block->scratch_bytes < 0)) {
    throw InputError(fmt::format(
        "{} needs at least 1 element an item, and no negative group size or scratch", subject()));
  }
  for (const Parameter& parameter : parameters()) {
    if (parameter.array == nullptr) continue;
    arrays_.push_back({parameter.array, access_of(parameter.role)});
    const HostRows& host = parameter.array->host();
    if (host.store != nullptr) stored_row_bytes_ += host.row_bytes;
  }
}

std::string ReductionJob::subject() const { return describe(*loop_->source); }

Operand ReductionJob::operand(std::size_t position) const {
  const Parameter& parameter = parameters()[position];
  const bool in_memory = parameter.array != nullptr && parameter.values != nullptr;
  return {in_memory ? parameter.array->host().origin() : parameter.values, parameter.rows,
          parameter.columns, loop_->source, static_cast<int>(position)};
}

/// One set of lanes, once the loop is long enough for every slot to have some.
Index ReductionJob::full_cpu_task() const {
  const auto lanes = static_cast<Index>(2 * register_bytes_ / sizeof(float));
  return part_.size() >= 4 * lanes * std::ssize(cpu_slots_) ? lanes : 1;
}

ReductionJob::CpuSlot ReductionJob::make_cpu_slot() const {
  CpuSlot slot{{parameters(), layout_}, {}, {}};
  for (std::size_t i = 0; i < parameters().size(); ++i) {
    const Parameter& parameter = parameters()[i];
    slot.operands.push_back(operand(i));
    if (parameter.role == Role::reduction) slot.operands.back().values = slot.totals.totals_of(i);
    if (parameter.array != nullptr && parameter.array->host().store != nullptr)
      slot.buffers.try_emplace(i, parameter.array->host(), access_of(parameter.role));
  }
  return slot;
}

void ReductionJob::run_on_cpu(int slot, Range task) {
  std::unique_ptr<CpuSlot>& own = cpu_slots_[slot];
  if (!own) own = std::make_unique<CpuSlot>(make_cpu_slot());
  const Index step = own->buffers.empty() ? task.size() : RowBuffer::capacity(stored_row_bytes_);
  for (Index begin = task.begin; begin < task.end; begin += step) {
    const Range rows{begin, std::min(begin + step, task.end)};
    for (auto& [position, buffer] : own->buffers)
      own->operands[position].values = buffer.open(rows);
    loop_->cpu_task(loop_->function, rows, own->operands.data(), register_bytes_);
    for (auto& [position, buffer] : own->buffers) buffer.close();
  }
}

bool ReductionJob::needs_f64() const {
  const auto has_double = [](std::string_view text) {
    return mentions(text, "double") || mentions(text, "Double");
  };
  // A block function's text may ask SCFREE_F64 for itself.
  return (loop_->block == nullptr && has_double(loop_->source->text)) ||
         std::ranges::any_of(parameters(),
                             [&](const Parameter& one) { return has_double(one.type.name); }) ||
         std::ranges::any_of(declarations_of(*loop_, parameters()), has_double, &Declaration::text);
}

std::optional<std::string> ReductionJob::obstacle(const Accelerator& accelerator) const {
  if (!accelerator.device.capabilities().f64 && needs_f64())
    return "it has no f64; use floats (--precision f32)";
  const Index local_bytes = accelerator.device.capabilities().local_memory_bytes;
  if (loop_->block != nullptr && loop_->block->scratch_bytes > local_bytes) {
    return fmt::format("it needs {} bytes of scratch, and a group has {}",
                       loop_->block->scratch_bytes, local_bytes);
  }
  const Index largest = accelerator.memory.largest_buffer();
  const auto too_large = [&](std::string_view what, Index bytes) {
    return fmt::format("{} needs a buffer of {} bytes, and the largest allowed is {}", what, bytes,
                       largest);
  };
  if (layout_.bytes > largest) return too_large("the reduction", layout_.bytes);
  for (const Parameter& parameter : parameters()) {
    if (parameter.role == Role::table && parameter.bytes() > largest) {
      return too_large(fmt::format("the table \"{}\"", parameter.name), parameter.bytes());
    }
  }
  return std::nullopt;
}

KernelPlan ReductionJob::plan(const Capabilities& capabilities, int group_size) const {
  return plan_reduction_kernel(*loop_, parameters(), capabilities, group_size);
}

void ReductionJob::begin_on(Accelerator& accelerator, cl::Kernel& kernel, cl_uint position) {
  const PartialTotals& totals =
      device_totals_.try_emplace(&accelerator, parameters(), layout_).first->second;
  const cl::Buffer& workspace = accelerator.memory.workspace(layout_.bytes);
  accelerator.device.queue().enqueueWriteBuffer(workspace, CL_FALSE, 0, layout_.bytes,
                                                totals.data());
  kernel.setArg(position++, workspace);
  for (const Parameter& parameter : parameters()) {
    if (parameter.role == Role::value)
      kernel.setArg(position++, parameter.type.bytes, parameter.values);
  }
}

void ReductionJob::end_on(Accelerator& accelerator) {
  PartialTotals& totals = device_totals_.at(&accelerator);
  const cl::Buffer& workspace = accelerator.memory.workspace(layout_.bytes);
  accelerator.device.queue().enqueueReadBuffer(workspace, CL_TRUE, 0, layout_.bytes, totals.data());
  const WorkspaceHeader& header = totals.header();
  if (header.fault == WorkspaceHeader::lock_timed_out) {
    throw DeviceError(fmt::format("{}: {} waited too long for the lock of key {}",
                                  accelerator.device.name(), subject(), header.key));
  }
  if (header.fault != 0) throw_key_out_of_range(operand(header.fault - 1), header.key);
  if (!accelerator.device.capabilities().f64) totals.widen_float_pairs();
}

std::vector<const PartialTotals*> ReductionJob::workers_totals() const {
  std::vector<const PartialTotals*> partials;
  for (const auto& slot : cpu_slots_) {
    if (slot) partials.push_back(&slot->totals);
  }
  for (const auto& [accelerator, totals] : device_totals_) partials.push_back(&totals);
  return partials;
}

void ReductionJob::gather() {
  cluster_totals_.emplace(parameters(), layout_);
  for (std::size_t i = 0; i < parameters().size(); ++i) {
    const Parameter& parameter = parameters()[i];
    if (parameter.role == Role::out && !parameter.spread) parameter.array->fetch(part_);
    if (parameter.role == Role::reduction)
      merge_totals(parameter, i, workers_totals(), cluster_totals_->totals_of(i), merging_threads_);
  }
}

Index ReductionJob::exchange(Ranks& ranks) {
  Index bytes = 0;
  for (std::size_t i = 0; i < parameters().size(); ++i) {
    const Parameter& parameter = parameters()[i];
    if (parameter.role == Role::reduction) {
      ranks.combine(std::span(cluster_totals_->totals_of(i), parameter.bytes()),
                    parameter.operation->total.bytes, parameter.operation->merge);
    } else if (parameter.role == Role::out && !parameter.spread) {
      ranks.exchange_rows(count(), {0, count()},
                          std::span(parameter.array->host().values, parameter.bytes()));
    } else {
      continue;
    }
    bytes += parameter.bytes();
  }
  return bytes;
}

void ReductionJob::deliver() const {
  const std::vector<const PartialTotals*> partials =
      cluster_totals_ ? std::vector{&*cluster_totals_} : workers_totals();
  for (std::size_t i = 0; i < parameters().size(); ++i) {
    const Parameter& parameter = parameters()[i];
    if (parameter.role == Role::reduction)
      merge_totals(parameter, i, partials, static_cast<std::byte*>(parameter.values),
                   merging_threads_);
  }
}

void throw_key_out_of_range(const Operand& reduction, Index key) {
  throw InputError(fmt::format(
      "{} emitted the key {} to \"{}\", which has {} keys, from 0", describe(*reduction.function),
      key, parameter_names(reduction.function->parameters).at(reduction.position), reduction.rows));
}

void run(Runtime& runtime, const ReductionLoop& loop) {
  Machine& machine = *RuntimeAccess::machine(runtime);
  const Machine::Turn turn(machine);
  Ranks& ranks = machine.ranks();
  std::optional<ReductionJob> job;
  double done = 0;
  // Even a loop that is refused, or empty, must meet the other ranks' or they get out of step.
  const auto run_own_part = [&] {
    run_pass(machine, job.emplace(machine, loop));
    if (ranks.size() > 1) job->gather();
    done = now();
  };
  ranks.together(run_own_part, ranks.size() > 1 ? purpose_of(loop) : 0);
  if (ranks.size() > 1) {
    machine.trace().add_message("wait for ranks", done, 0);
    const double met = now();
    machine.trace().add_message("combine", met, job->exchange(ranks));
  }
  job->deliver();
}

}  // namespace scfree::detail
