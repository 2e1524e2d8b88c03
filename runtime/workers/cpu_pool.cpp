#include "workers/cpu_pool.hpp"

#include <scfree/detail/parallel_for.hpp>

namespace scfree::detail {
namespace {

int default_slots(int cores, const DevicePool& devices) {
  const auto on_cpu = [](const auto& device) { return device->capabilities().is_cpu(); };
  return std::ranges::any_of(devices.all(), on_cpu) ? (cores + 1) / 2 : cores;
}

/// The cores to keep free beside a GPU: one for an attentive master, and one for the driver, whose
/// own thread spins while a kernel runs and would hold a slot up until the kernel ends.
int cores_to_spare(int cores) { return std::min(2, cores / 4); }

}  // namespace

CpuPool::CpuPool(const Settings& settings, const DevicePool& devices, Trace& trace)
    : settings_(&settings),
      slots_(settings.cpu_threads.value_or(default_slots(settings.cores, devices))),
      thread_count_(slots_ > 0 ? slots_ : settings.cores),
      track_(trace.add_track("CPU slot", "elements", slots_ + 1)),
      spare_memory_(slots_ + 1),
      threads_(thread_count_, settings.node.processors) {}

CorePlan CpuPool::plan_cores(bool has_cpu_code, std::span<const Device* const> devices) const {
  int slots = has_cpu_code ? slots_ : 0;
  int free_cores = settings_->cores;
  bool gpu = false;
  for (const Device* device : devices) {
    if (device->capabilities().is_cpu()) free_cores -= cores_for_opencl();
    gpu |= !device->capabilities().is_cpu();
  }
  if (gpu && !settings_->cpu_threads) slots -= cores_to_spare(slots);
  const bool spins = !devices.empty() && slots < free_cores;
  const bool works = !spins && slots > 0;
  return {slots - (works ? 1 : 0), works, spins};
}

int CpuPool::max_groups(DeviceContext& device) const {
  const auto mailboxes = static_cast<int>(device.mailboxes.mailboxes().size());
  const bool shares_cores = device.capabilities().is_cpu() && !settings_->groups;
  return shares_cores ? std::min(mailboxes, cores_for_opencl()) : mailboxes;
}

void CpuPool::parallel_for(Index count, Index grain, const std::function<void(Range)>& body) {
  constexpr Index parts_for_a_thread = 8;
  detail::parallel_for(count, round_up(ceil_div(count, parts_for_a_thread * thread_count_), grain),
                       thread_count_, body, std::bind_front(&CpuPool::fork_join, this));
}

void CpuPool::fork_join(int count, const std::function<void()>& work) {
  const CpuTask task = [&](int /*slot*/, Range /*task*/) { work(); };
  threads_.prepare(task, count - 1, {});
  for (Mailbox& mailbox : threads_.mailboxes()) {
    mailbox.reset();
    mailbox.post({0, 1});
    mailbox.stop(Stop::when_drained);
  }
  threads_.launch(count - 1, unlimited);
  work();
  for (Backoff backoff(1e-3); !threads_.launch_ended();) backoff.wait();
}

}  // namespace scfree::detail
