#include "engine/core_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace scfree::detail {
namespace {

/// The cores to keep free beside a GPU: one for an attentive master, and one for the driver, whose
/// own thread spins while a kernel runs and would hold a slot up until the kernel ends.
int cores_to_spare(int cores) { return std::min(2, cores / 4); }

}  // namespace

CorePlan plan_cores(const Machine& machine, const Routine& routine,
                    const std::vector<ReadyDevice>& recruits) {
  int slots = routine.has_cpu_code() ? machine.cpu_slots() : 0;
  int free_cores = machine.cores();
  bool gpu = false;
  for (const ReadyDevice& recruit : recruits) {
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

void add_cpu_slots(Master& master, Machine& machine, CorePlan cores, KernelStats& record,
                   const CpuWork& work) {
  // The master's own tasks are short, because the other slots go unattended meanwhile.
  constexpr double masters_task = 250e-6;
  constexpr double waking_threads = 20e-6;
  constexpr double tending_a_thread = 5e-6;
  WorkerStats& stats = machine.journal().cpu;
  stats.slots = std::max(stats.slots, cores.slots());
  if (cores.threads > 0) {
    WorkerTraits traits{.full_task = work.full_task, .launch_overhead = waking_threads};
    traits.masters_overhead = cores.threads * tending_a_thread;
    if (cores.master_works) traits.unattended = masters_task;
    machine.threads().prepare(*work.task, cores.threads, traits);
    master.add(machine.threads(), record.threads, stats);
  }
  if (cores.master_works) {
    WorkerTraits traits{.full_task = work.full_task};
    if (cores.threads > 0 || work.beside_devices) traits.longest_task = masters_task;
    machine.master_slot().prepare(*work.task, 1, traits);
    master.add(machine.master_slot(), record.master_slot, stats);
  }
}

int max_slots(const Machine& machine, DeviceContext& accelerator) {
  const auto mailboxes = static_cast<int>(accelerator.mailboxes.mailboxes().size());
  const bool shares_cores =
      accelerator.device.capabilities().is_cpu() && !machine.settings().groups;
  return shares_cores ? std::min(mailboxes, machine.cores_for_opencl()) : mailboxes;
}

}  // namespace scfree::detail
