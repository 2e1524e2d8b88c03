#include "engine/device_selector.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "codegen/language_rules.hpp"
#include "codegen/reproducible.hpp"
#include "engine/verifier.hpp"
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

std::span<const ReadyDevice> DeviceSelector::select(double seconds, const Trial& trial) {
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
    if (needs_devices_) Verifier(*context_, *device).check_trusted();
    if (!device->is_usable() || stats_->left_out.contains(device.get()) ||
        std::ranges::count(ready_, device.get(), &ReadyDevice::device) > 0)
      continue;
    KernelFitter& fitter = fitter_for(*device);
    if (!fitter.has_begun() && (waits_ || CostModel::warrants_build(stats_->seconds + seconds)))
      leave_out_on_error(*device, [&] { fitter.begin(*kernel_); });
    if (fitter.has_begun()) candidates.push_back(device.get());
  }
  const std::size_t before = ready_.size();
  for (DeviceContext* device : candidates) {
    leave_out_on_error(*device, [&] {
      CompiledKernel* built = finished_build(*device, trial);
      if (built == nullptr) return;
      ready_.push_back({device, built, &speeds().devices[built],
                        std::min(context_->cpu.max_groups(*device), built->max_groups)});
      before_.emplace_back(device->stats.elements, device->stats.busy_seconds);
    });
  }
  return ready().subspan(before);
}

void DeviceSelector::end_loop() {
  for (std::size_t i = 0; i < ready_.size(); ++i) {
    const WorkerStats& stats = ready_[i].device->stats;
    fitter_for(*ready_[i].device)
        .record(stats.elements - before_[i].first, stats.busy_seconds - before_[i].second);
  }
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
    stats_->left_out.insert(&device);
  }
}

KernelFitter& DeviceSelector::fitter_for(const DeviceContext& device) const {
  KernelFitter& fitter =
      stats_->builds.try_emplace(&device, device, context_->settings).first->second;
  if (context_->on_trial != nullptr) fitter.adopt(*context_->on_trial);
  return fitter;
}

CompiledKernel* DeviceSelector::finished_build(DeviceContext& device, const Trial& trial) {
  Profiler& profiler = context_->profiler;
  KernelFitter& fitter = fitter_for(device);
  CompiledKernel* built = fitter.choose(*kernel_, false);
  if (built == nullptr) {
    if (!waits_) return nullptr;
    const double start = now();
    built = fitter.choose(*kernel_, true);
    profiler.add_compile_time(start);
  }
  if (device.compiler().cache_failed()) {
    profiler.note(
        fmt::format("cannot write to {}, so every run compiles again; set SCFREE_CACHE_DIR",
                    context_->settings.cache_folder.string()));
  }
  if (built->limits.group.unreported_local_bytes <
      device.capabilities().group.unreported_local_bytes) {
    profiler.note(fmt::format("{} gives {} only the local memory that it reports", device.name(),
                              kernel_->subject()));
  }
  if (built->is_verified) return built;
  const Verifier verifier(*context_, device);
  const auto verify = [&] {
    verifier.verify(*kernel_, *built, [&] { return trial(device, *built); });
  };
  return verifier.passes(verify, needs_devices_) ? built : nullptr;
}

}  // namespace scfree::detail
