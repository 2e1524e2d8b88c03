#include "engine/loop_totals.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/exact_sums.hpp"
#include "codegen/user_text.hpp"

namespace scfree::detail {
namespace {

/// Of 0 and −0, a minimum or a maximum keeps whichever comes first.
template <class T>
void drop_signs_of_zeros(const Parameter& reduction) {
  if (reduction.operation->total.name != device_type<T>().name) return;
  for (T& total : std::span(static_cast<T*>(reduction.values), reduction.rows))
    total = total == 0 ? 0 : total;
}

}  // namespace

LoopTotals::LoopTotals(Context& context, const ParameterList& parameters)
    : cpu_(&context.cpu),
      list_(&parameters),
      parameters_(parameters.all()),
      layout_(parameters_),
      merging_threads_(std::max(1, context.cpu.slots())),
      reproducible_(context.settings.reproducible),
      slot_totals_(context.cpu.slots() + 1) {}

LoopTotals::~LoopTotals() {
  // The allocator itself reuses small blocks.
  constexpr Range kept_bytes{Index{64} << 10, Index{32} << 20};
  for (int slot = 0; slot < std::ssize(slot_totals_); ++slot) {
    if (slot_totals_[slot] && contains(kept_bytes, layout_.bytes))
      cpu_->spare_memory(slot) = std::move(*slot_totals_[slot]).release();
  }
}

std::vector<Operand> LoopTotals::operands_of(int slot) {
  std::unique_ptr<PartialTotals>& totals = slot_totals_[slot];
  if (!totals)
    totals =
        std::make_unique<PartialTotals>(parameters_, layout_, std::move(cpu_->spare_memory(slot)));
  std::vector<Operand> operands;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    operands.push_back(list_->operand(i));
    if (parameters_[i].role == Role::reduction) operands.back().values = totals->totals_of(i);
  }
  return operands;
}

void LoopTotals::open_on(DeviceContext& device) {
  if (empty() || device_totals_.contains(&device)) return;
  const PartialTotals& totals =
      device_totals_.try_emplace(&device, parameters_, layout_).first->second;
  const cl::Buffer& workspace = device.memory.workspace(bytes_on(device));
  const Capabilities& capabilities = device.capabilities();
  const Index shared_bytes = layout_.shared_bytes(capabilities);
  for (Index block = 0; block < shared_bytes; block += layout_.bytes)
    device.queue().enqueueWriteBuffer(workspace, CL_FALSE, block, layout_.bytes, totals.data());
  // Every group's block starts as the first does.
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const std::optional<Index> offset = layout_.group_offset(capabilities, i);
    if (offset && parameters_[i].bytes() > 0)
      device.queue().enqueueCopyBuffer(workspace, workspace, layout_.offsets[i], *offset,
                                       parameters_[i].bytes());
  }
  const Index all = bytes_on(device) - shared_bytes;
  for (Index done = layout_.locked_bytes(capabilities); done < all; done *= 2)
    device.queue().enqueueCopyBuffer(workspace, workspace, shared_bytes, shared_bytes + done,
                                     std::min(done, all - done));
}

void LoopTotals::collect() {
  for (auto& one : device_totals_)
    translate_errors(*one.first, [&] { collect(*one.first, one.second); });
}

void LoopTotals::collect(DeviceContext& device, PartialTotals& totals) {
  const cl::Buffer& workspace = device.memory.workspace(bytes_on(device));
  device.queue().enqueueReadBuffer(workspace, CL_TRUE, 0, layout_.bytes, totals.data());
  const WorkspaceHeader& header = totals.header();
  if (header.fault == WorkspaceHeader::lock_timed_out) {
    throw DeviceError(fmt::format("{}: {} waited too long for the lock of key {}", device.name(),
                                  describe(*list_->operand(0).function), header.key));
  }
  if (header.fault != 0) throw_key_out_of_range(list_->operand(header.fault - 1), header.key);
  collect_groups(device, totals);
  if (!device.capabilities().f64) totals.widen_float_pairs();
  if (header.has_large_sums == 0) return;
  PartialTotals large(parameters_, layout_);
  device.queue().enqueueReadBuffer(workspace, CL_TRUE, layout_.bytes, layout_.bytes, large.data());
  large.widen_float_pairs();
  totals.add_large_sums(large);
}

void LoopTotals::collect_groups(DeviceContext& device, PartialTotals& totals) {
  const Capabilities& capabilities = device.capabilities();
  const Index first = layout_.shared_bytes(capabilities);
  std::vector<std::byte> blocks(bytes_on(device) - first);
  if (blocks.empty()) return;
  device.queue().enqueueReadBuffer(device.memory.workspace(bytes_on(device)), CL_TRUE, first,
                                   blocks.size(), blocks.data());
  const Index stride = layout_.locked_bytes(capabilities);
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const std::optional<Index> offset = layout_.group_offset(capabilities, i);
    if (!offset) continue;
    for (Index at = *offset - first; at < std::ssize(blocks); at += stride)
      parameters_[i].operation->merge(totals.totals_of(i), &blocks[at], parameters_[i].rows);
  }
}

std::vector<double> LoopTotals::magnitudes(std::size_t position) const {
  return magnitudes_of(parameters_[position], cluster_totals_.value().totals_of(position));
}

std::vector<const PartialTotals*> LoopTotals::workers_totals() const {
  std::vector<const PartialTotals*> partials;
  for (const auto& totals : slot_totals_) {
    if (totals) partials.push_back(totals.get());
  }
  for (const auto& [device, totals] : device_totals_) partials.push_back(&totals);
  return partials;
}

void LoopTotals::gather() {
  cluster_totals_.emplace(parameters_, layout_);
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    if (parameters_[i].role != Role::reduction) continue;
    merge_totals(parameters_[i], i, workers_totals(), cluster_totals_->totals_of(i),
                 merging_threads_);
  }
}

Index LoopTotals::exchange(Ranks& ranks) {
  Index bytes = 0;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    if (parameter.role != Role::reduction) continue;
    ranks.combine(std::span(cluster_totals_->totals_of(i), parameter.bytes()),
                  parameter.operation->total.bytes, parameter.operation->merge);
    bytes += parameter.bytes();
  }
  return bytes;
}

void LoopTotals::deliver() {
  if (reproducible_ && !cluster_totals_) gather();
  const std::vector<const PartialTotals*> partials =
      cluster_totals_ ? std::vector<const PartialTotals*>{&*cluster_totals_} : workers_totals();
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    if (parameter.role != Role::reduction) continue;
    if (parameter.is_exact()) {
      add_rounded(parameter, cluster_totals_->totals_of(i),
                  std::span(static_cast<double*>(parameter.values), parameter.rows));
      continue;
    }
    merge_totals(parameter, i, partials, static_cast<std::byte*>(parameter.values),
                 merging_threads_);
    if (reproducible_) drop_signs_of_zeros<float>(parameter);
    if (reproducible_) drop_signs_of_zeros<double>(parameter);
  }
}

void throw_key_out_of_range(const Operand& reduction, Index key) {
  throw InputError(fmt::format(
      "{} emitted the key {} to \"{}\", which has {} keys, from 0", describe(*reduction.function),
      key, parameter_names(reduction.function->parameters).at(reduction.position), reduction.rows));
}

}  // namespace scfree::detail
