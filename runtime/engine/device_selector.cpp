#include "engine/device_selector.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "codegen/language_rules.hpp"
#include "codegen/reproducible.hpp"
#include "schedule/cost_model.hpp"

namespace scfree::detail {

DeviceSelector::DeviceSelector(Context& context, const Kernel& kernel, Constraints constraints)
    : context_(&context),
      kernel_(&kernel),
      constraints_(constraints),
      stats_(&context.kernels.stats_of(kernel)),
      needs_devices_(context.settings.requires_devices() || !kernel.has_cpu_code),
      waits_(needs_devices_ || constraints.data_is_on_devices || context.policy.is_static()) {
  if (!stats_->is_checked) {
    check_language(*kernel.source, type_names(kernel.parameters));
    if (const auto why = context.settings.reproducible
                             ? why_irreproducible(*kernel.source, kernel.parameters, kernel.block)
                             : std::nullopt)
      throw InputError(fmt::format("{} cannot be reproducible: {}", kernel.subject(), *why));
    stats_->is_checked = true;
  }
  if (!kernel.has_device_code() && context.settings.requires_devices())
    context.profiler.note(
        fmt::format("{} has no OpenCL code, and runs on the CPU alone", kernel.subject()));
}

std::span<const ReadyDevice> DeviceSelector::select(double seconds) {
  if (!kernel_->has_device_code()) return {};
  DevicePool& devices = context_->devices;
  if (CostModel::warrants_start(context_->profiler.stats.loop_seconds + seconds))
    devices.begin_starting();
  const bool is_barred = constraints_.log != nullptr && constraints_.log->bars_devices();
  if (!is_barred) devices.admit(waits_);
  check_workers_left();
  if (is_barred) return {};

  // All builds begin before it waits for one.
  std::vector<DeviceContext*> candidates;
  for (const auto& device : devices.all()) {
    const KernelStats::Build& build = stats_->builds[device.get()];
    if (device->is_lost || build.refused ||
        std::ranges::count(ready_, device.get(), &ReadyDevice::device) > 0)
      continue;
    if (!build.kernel.valid() && (waits_ || CostModel::warrants_build(stats_->seconds + seconds)))
      leave_out_on_error(*device, [&] { begin_build(*device); });
    if (build.kernel.valid()) candidates.push_back(device.get());
  }
  std::vector<ReadyDevice> found;
  for (DeviceContext* device : candidates) {
    leave_out_on_error(*device, [&] {
      if (CompiledKernel* built = finished_build(*device))
        found.push_back(
            {device, built, &speeds().devices[device], context_->cpu.max_groups(*device)});
    });
  }
  ready_.insert(ready_.end(), found.begin(), found.end());
  return ready().last(found.size());
}

CorePlan DeviceSelector::plan_cores(std::span<const ReadyDevice> working) const {
  std::vector<const Device*> devices(working.size());
  std::ranges::transform(working, devices.begin(), &ReadyDevice::device);
  const CorePlan cores = context_->cpu.plan_cores(kernel_->has_cpu_code, devices);
  if (!working.empty() || cores.master_works) return cores;
  throw InputError(fmt::format("nothing can run {}: it has {}", kernel_->subject(),
                               kernel_->has_cpu_code
                                   ? "no OpenCL code, and there are no CPU threads"
                                   : "no CPU code, and there is no device for it"));
}

void DeviceSelector::check_workers_left() const {
  const DevicePool& devices = context_->devices;
  if (devices.losses() == 0 || devices.prospect() != Prospect::none) return;
  if (context_->cpu.slots() > 0 && kernel_->has_cpu_code) return;
  throw DeviceError(fmt::format("no worker is left for {}, which has no CPU {}: {} failed: {}",
                                kernel_->subject(), kernel_->has_cpu_code ? "threads" : "code",
                                devices.all().back()->name(), devices.all().back()->failure()));
}

/// A loop that needs no device must not begin to fail once it runs long enough to be given one.
void DeviceSelector::leave_out_on_error(const DeviceContext& device,
                                        const std::function<void()>& step) const {
  try {
    step();
  } catch (const DeviceError& error) {
    const bool is_fault = dynamic_cast<const DeviceFault*>(&error) != nullptr;
    if (needs_devices_ || (is_fault && context_->settings.survives_faults())) throw;
    context_->profiler.note(fmt::format("left out {}: {}", device.name(), error.what()));
    stats_->builds[&device].refused = true;
  }
}

void DeviceSelector::begin_build(const DeviceContext& device) const {
  const Capabilities& capabilities = device.capabilities();
  std::optional<std::string> reason =
      kernel_->unsupported_reason(capabilities, device.memory.largest_buffer());
  if (!reason && context_->settings.reproducible) reason = why_irreproducible(capabilities);
  if (reason)
    throw DeviceError(
        fmt::format("{} cannot run {}: {}", device.name(), kernel_->subject(), *reason));
  const int usual_size = std::min(capabilities.is_cpu() ? 8 : 256, capabilities.largest_group);
  KernelPlan plan =
      kernel_->write(capabilities, context_->settings.group_size.value_or(usual_size));
  if (plan.group_size > capabilities.largest_group) {
    throw DeviceError(fmt::format("{} cannot run {} in groups of {}: its largest has {} items",
                                  device.name(), kernel_->subject(), plan.group_size,
                                  capabilities.largest_group));
  }
  stats_->builds[&device].kernel = std::async(
      std::launch::async, [&device, plan = std::move(plan), subject = kernel_->subject()] {
        return std::make_shared<CompiledKernel>(device, plan, subject);
      });
}

CompiledKernel* DeviceSelector::finished_build(const DeviceContext& device) {
  Profiler& profiler = context_->profiler;
  const auto& build = stats_->builds[&device].kernel;
  if (build.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    if (!waits_) return nullptr;
    const double start = now();
    build.wait();
    profiler.add_compile_time(start);
  }
  if (device.compiler().cache_failed()) {
    profiler.note(
        fmt::format("cannot write to {}, so every run compiles again; set SCFREE_CACHE_DIR",
                    context_->settings.cache_folder.string()));
  }
  CompiledKernel* built = build.get().get();
  if (built->is_lesser) {
    profiler.note(fmt::format("{} gives {} only the local memory that it reports", device.name(),
                              kernel_->subject()));
  }
  return built;
}

}  // namespace scfree::detail
