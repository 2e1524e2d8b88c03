#include "engine/device_selector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/clock.hpp"
#include "codegen/language_rules.hpp"
#include "codegen/reproducible.hpp"
#include "schedule/cost_model.hpp"

namespace scfree::detail {
namespace {

int default_group_size(const Capabilities& capabilities) {
  return std::min(capabilities.is_cpu() ? 8 : 256, capabilities.largest_group);
}

}  // namespace

DeviceSelector::DeviceSelector(Machine& machine, const Routine& routine, KernelStats& record,
                               bool data_on_devices)
    : machine_(&machine),
      routine_(&routine),
      record_(&record),
      needs_devices_(machine.devices_required() || !routine.has_cpu_code()),
      waits_(needs_devices_ || data_on_devices || machine.settings().splits_once()) {
  if (!record.is_checked) {
    check_language(routine.source(), type_names(routine.parameters()));
    if (const auto why =
            machine.settings().reproducible ? routine.irreproducibility() : std::nullopt)
      throw InputError(fmt::format("{} cannot be reproducible: {}", routine.subject(), *why));
    record.is_checked = true;
  }
  if (!routine.has_device_code() && machine.devices_required()) {
    machine.journal().note(
        fmt::format("{} has no OpenCL code, and runs on the CPU alone", routine.subject()));
  }
}

std::vector<ReadyDevice> DeviceSelector::recruit(double pass_seconds) {
  if (!routine_->has_device_code()) return {};
  if (CostModel::warrants_start(machine_->journal().loop_seconds + pass_seconds))
    machine_->begin_starting_devices();
  if (routine_->recovery() != nullptr && routine_->recovery()->bars_devices()) {
    check_workers_left();
    return {};
  }
  machine_->admit_devices(waits_);
  check_workers_left();

  std::vector<DeviceContext*> candidates;
  for (const auto& accelerator : machine_->accelerators()) {
    KernelStats::OnDevice& record = record_->devices[accelerator.get()];
    if (accelerator->is_lost || record.refused ||
        std::ranges::count(recruited_, accelerator.get()) > 0)
      continue;
    const bool warranted = waits_ || CostModel::warrants_build(record_->seconds + pass_seconds);
    leave_out_on_error(*accelerator, record, [&] {
      if (warranted && !record.kernel.valid()) begin_build(*accelerator, record);
    });
    if (record.kernel.valid()) candidates.push_back(accelerator.get());
  }

  std::vector<ReadyDevice> recruits;
  for (DeviceContext* accelerator : candidates) {
    KernelStats::OnDevice& record = record_->devices[accelerator];
    leave_out_on_error(*accelerator, record, [&] {
      if (CompiledKernel* kernel = finished_build(*accelerator, record))
        recruits.push_back({accelerator, kernel, &record.speed});
    });
  }
  for (const ReadyDevice& recruit : recruits) recruited_.push_back(recruit.accelerator);
  return recruits;
}

void DeviceSelector::check_workers_left() const {
  if (machine_->losses() == 0 || machine_->prospect() != Prospect::none) return;
  if (machine_->cpu_slots() > 0 && routine_->has_cpu_code()) return;
  const Device& device = machine_->accelerators().back()->device;
  throw DeviceError(fmt::format("no worker is left for {}, which has no CPU {}: {} failed: {}",
                                routine_->subject(), routine_->has_cpu_code() ? "threads" : "code",
                                device.name(), device.failure()));
}

/// A loop that needs no device must not begin to fail once it runs long enough to recruit one.
void DeviceSelector::leave_out_on_error(const DeviceContext& accelerator,
                                        KernelStats::OnDevice& record,
                                        const std::function<void()>& step) const {
  try {
    step();
  } catch (const DeviceError& error) {
    const bool is_fault = dynamic_cast<const DeviceFault*>(&error) != nullptr;
    if (needs_devices_ || (is_fault && machine_->settings().survives_faults())) throw;
    machine_->journal().note(
        fmt::format("left out {}: {}", accelerator.device.name(), error.what()));
    record.refused = true;
  }
}

void DeviceSelector::begin_build(const DeviceContext& accelerator,
                                 KernelStats::OnDevice& record) const {
  const Device& device = accelerator.device;
  std::optional<std::string> unsupported_reason = routine_->unsupported_reason(accelerator);
  if (!unsupported_reason && machine_->settings().reproducible)
    unsupported_reason = why_irreproducible(device.capabilities());
  if (unsupported_reason) {
    throw DeviceError(fmt::format("{} cannot run {}: {}", device.name(), routine_->subject(),
                                  *unsupported_reason));
  }
  const int group_size =
      machine_->settings().group_size.value_or(default_group_size(device.capabilities()));
  KernelPlan plan = routine_->plan(device.capabilities(), group_size);
  if (plan.group_size > device.capabilities().largest_group) {
    throw DeviceError(fmt::format("{} cannot run {} in groups of {}: its largest has {} items",
                                  device.name(), routine_->subject(), plan.group_size,
                                  device.capabilities().largest_group));
  }
  record.kernel = std::async(std::launch::async,
                             [&device, plan = std::move(plan), subject = routine_->subject()] {
                               return std::make_shared<CompiledKernel>(device, plan, subject);
                             });
}

CompiledKernel* DeviceSelector::finished_build(const DeviceContext& accelerator,
                                               const KernelStats::OnDevice& record) {
  if (record.kernel.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    if (!waits_) return nullptr;
    const double start = now();
    record.kernel.wait();
    machine_->journal().compile_seconds += now() - start;
    machine_->trace().add_step("compile", start, 0);
  }
  if (accelerator.device.compiler().cache_failed()) {
    machine_->journal().note(
        fmt::format("cannot write to {}, so every run compiles again; set SCFREE_CACHE_DIR",
                    machine_->settings().cache_folder.string()));
  }
  CompiledKernel* kernel = record.kernel.get().get();
  if (kernel->is_lesser) {
    machine_->journal().note(fmt::format("{} gives {} only the local memory that it reports",
                                         accelerator.device.name(), routine_->subject()));
  }
  return kernel;
}

}  // namespace scfree::detail
