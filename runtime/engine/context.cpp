#include "engine/context.hpp"

#include <fmt/format.h>

#include "cluster/launcher.hpp"
#include "codegen/reproducible.hpp"

namespace scfree::detail {

Context::Context(Settings chosen, std::shared_ptr<Ranks> cluster, bool traces,
                 const Device* original)
    : cluster_(std::move(cluster)),
      ranks(*cluster_),
      settings(std::move(chosen)),
      policy(policy_kind(settings.scheduler)),
      chunk(policy.is_greedy ? settings.chunk : std::nullopt),
      host_budget(settings.host_memory, settings.node.node.count),
      profiler(traces),
      devices(settings, ranks, profiler, original),
      cpu(settings, devices, profiler.trace),
      recovery(ranks, settings, devices, profiler) {}

Context::Context(const Settings& trial_settings, const Device* original)
    : Context(trial_settings, std::make_shared<Ranks>(), false, original) {
  is_trial = true;
}

Context::Context(const Options& options, const std::shared_ptr<Ranks>& cluster)
    : Context(Settings(options, cluster->node()), cluster, options.trace, nullptr) {
  if (const auto why = settings.reproducible ? why_host_is_irreproducible() : std::nullopt)
    throw InputError("results cannot be reproducible: " + *why);
  if (chunk != settings.chunk) profiler.note("`chunk` has no effect without `scheduler=dynamic`");
  if (!settings.opencl_devices.empty() && settings.path == Path::cpu)
    profiler.note("`opencl_device` has no effect with `device=cpu`");
  if (settings.node.bound_to_one_core) profiler.note(bound_to_one_core_advice);
  if (!options.cluster && ranks.size() == 1 && is_unconnected_slurm_task())
    profiler.note(unconnected_slurm_advice);
}

void Context::follow_fork() {
  if (process_.load().is_current()) return;
  const auto refuse = [](std::string_view reason) {
    throw InputError(fmt::format(
        "this runtime {} when the process was forked, so only the parent can use it and its data; "
        "make a new runtime in the child",
        reason));
  };
  if (ranks.size() > 1) refuse("was one of several ranks");
  if (!devices.all().empty()) refuse("had OpenCL devices");
  if (!lock.is_free()) refuse("was at work");
  const auto guard = lock.lock_devices();
  cpu.threads().forget_threads();
  devices.forget_start();
  process_ = Process();
}

void use_arrays(Context& context, const std::function<void()>& attempt) {
  context.follow_fork();
  if (context.lock.is_in_loop()) {
    throw InputError(
        "an array cannot be made, read or written while its runtime is running a loop, or making "
        "or reading a grid or a mesh");
  }
  const auto guard = context.lock.lock_devices();
  context.recovery.arrays.run(attempt);
}

}  // namespace scfree::detail
