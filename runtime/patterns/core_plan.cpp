#include "patterns/core_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace scfree::detail {
namespace {

/// The cores to keep free beside a GPU: one for an attentive master, and one for the driver, whose
/// own thread spins while a kernel runs and would hold a slot up until the kernel ends.
int cores_to_spare(int cores) { return std::min(2, cores / 4); }

}  // namespace

CorePlan plan_cores(const Machine& machine, const Routine& routine,
                    const std::vector<Recruit>& recruits) {
  int slots = routine.has_cpu_code() ? machine.cpu_slots() : 0;
  int free_cores = machine.cores();
  bool gpu = false;
  for (const Recruit& recruit : recruits) {
    const Device& device = recruit.accelerator->device;
    if (device.capabilities().is_cpu()) free_cores -= machine.cores_for_opencl();
    gpu |= !device.capabilities().is_cpu();
  }
  if (gpu && !machine.settings().cpu_threads) slots -= cores_to_spare(slots);
  const bool spins = !recruits.empty() && slots < free_cores;
  const bool works = !spins && slots > 0;
  if (recruits.empty() && !works) {
    throw InputError(fmt::format("nothing can run {}: it has {}", routine.subject(),
                                 routine.has_cpu_code()
                                     ? "no OpenCL code, and there are no CPU threads"
                                     : "no CPU code, and there is no device for it"));
  }
  return {slots - (works ? 1 : 0), works, spins};
}

int most_slots(const Machine& machine, Accelerator& accelerator) {
  const auto mailboxes = static_cast<int>(accelerator.mailboxes.mailboxes().size());
  const bool shares_cores =
      accelerator.device.capabilities().is_cpu() && !machine.settings().groups;
  return shares_cores ? std::min(mailboxes, machine.cores_for_opencl()) : mailboxes;
}

}  // namespace scfree::detail
