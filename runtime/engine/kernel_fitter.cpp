#include "engine/kernel_fitter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "codegen/reproducible.hpp"

namespace scfree::detail {
namespace {

/// Smaller groups would leave most GPUs' lanes idle.
constexpr int least_tuned_size = 64;

}  // namespace

KernelPlan KernelFitter::write(const Kernel& kernel, const Capabilities& limits) const {
  std::optional<std::string> reason =
      kernel.unsupported_reason(limits, device_->memory.largest_buffer());
  if (!reason && settings_->reproducible) reason = why_irreproducible(kernel, limits);
  if (reason)
    throw DeviceError(
        fmt::format("{} cannot run {}: {}", device_->name(), kernel.subject(), *reason));
  const int usual_size = std::clamp(limits.group.items, 1, limits.is_cpu() ? 8 : 256);
  KernelPlan plan = kernel.write(limits, settings_->group_size.value_or(usual_size));
  if (plan.group_size > limits.group.items) {
    throw DeviceError(fmt::format("{} cannot run {} in groups of {}: its largest has {} items",
                                  device_->name(), kernel.subject(), plan.group_size,
                                  limits.group.items));
  }
  return plan;
}

void KernelFitter::begin(const Kernel& kernel) {
  Capabilities limits = device_->capabilities();
  KernelPlan plan = write(kernel, limits);
  question_ = fmt::format("limits of {:x} {}", plan.digest(), device_->transport_name());
  is_tuned_ = limits.is_cpu() || settings_->group_size;
  if (const std::optional<std::string> verdict =
          settings_->group_size ? std::nullopt : device_->verdicts().find(question_)) {
    GroupLimits& group = limits.group;
    std::istringstream(*verdict) >> group.items >> group.local_bytes >>
        group.unreported_local_bytes >> is_tuned_;
    if (group != device_->capabilities().group) plan = write(kernel, limits);
  }
  build(kernel, std::move(limits), std::move(plan));
}

void KernelFitter::build(const Kernel& kernel, GroupLimits group) {
  Capabilities limits = device_->capabilities();
  limits.group = group;
  KernelPlan plan = write(kernel, limits);
  // The plan that did not fit may have been well below the limit that it was written for.
  constexpr Index step_bytes = 1024;
  const bool lacks_memory = group.local_bytes < device_->capabilities().group.local_bytes;
  while (plan.digest() == building_digest_) {
    limits.group.local_bytes -= step_bytes;
    if (!lacks_memory || limits.group.local_bytes < 0) {
      throw DeviceError(fmt::format(
          "{} cannot run {}: it has no form that fits {} items and {} bytes of local memory",
          device_->name(), kernel.subject(), group.items,
          device_->capabilities().group.local_bytes));
    }
    plan = write(kernel, limits);
  }
  build(kernel, std::move(limits), std::move(plan));
}

void KernelFitter::build(const Kernel& kernel, Capabilities limits, KernelPlan plan) {
  building_digest_ = plan.digest();
  building_ = std::async(std::launch::async, [device = device_, limits = std::move(limits),
                                              plan = std::move(plan), subject = kernel.subject()] {
    return std::make_unique<CompiledKernel>(*device, limits, plan, subject);
  });
}

CompiledKernel* KernelFitter::try_finish(const Kernel& kernel, bool waits) {
  while (waits || building_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    try {
      return built_.emplace_back(building_.get()).get();
    } catch (const Misfit& misfit) {
      build(kernel, misfit.limits);
      has_shrunk_ = true;
    }
  }
  return nullptr;
}

CompiledKernel* KernelFitter::choose(const Kernel& kernel, bool waits) {
  if (best_ == nullptr) {
    best_ = try_finish(kernel, waits);
    if (best_ != nullptr && has_shrunk_) keep_verdict();
  } else if (!is_tuned_) {
    tune(kernel);
  }
  return tuner_.is_rivals_turn() ? rival_ : best_;
}

void KernelFitter::tune(const Kernel& kernel) {
  try {
    if (building_.valid()) {
      rival_ = try_finish(kernel, false);
      if (rival_ != nullptr) tuner_.begin_race();
    } else if (tuner_.wants_rival(best_->build_seconds)) {
      GroupLimits half = best_->limits.group;
      half.items = best_->group_size / 2;
      is_tuned_ = half.items < least_tuned_size;
      if (!is_tuned_) build(kernel, half);
    }
  } catch (const DeviceFault&) {
    throw;
  } catch (const DeviceError&) {
    is_tuned_ = true;  // The kernel has no smaller form.
  }
}

void KernelFitter::record(Index elements, double seconds) {
  const std::optional<bool> rival_has_won = tuner_.record(static_cast<double>(elements), seconds);
  if (!rival_has_won) return;
  is_tuned_ = !*rival_has_won;
  if (*rival_has_won) best_ = rival_;
  keep_verdict();
}

void KernelFitter::keep_verdict() const {
  const GroupLimits& group = best_->limits.group;
  device_->verdicts().record(question_, fmt::format("{} {} {} {:d}", group.items, group.local_bytes,
                                                    group.unreported_local_bytes, is_tuned_));
}

}  // namespace scfree::detail
