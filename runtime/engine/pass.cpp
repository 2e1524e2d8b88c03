#include "engine/pass.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>

#include "base/clock.hpp"
#include "engine/core_plan.hpp"
#include "engine/device_selector.hpp"
#include "engine/device_worker.hpp"
#include "schedule/master.hpp"
#include "schedule/policies/adaptive.hpp"
#include "schedule/policies/dynamic.hpp"
#include "schedule/policies/static.hpp"

namespace scfree::detail {
namespace {

/// How often a pass looks for devices that have become ready.
constexpr double recruiting_interval = 5e-3;

void drop_outdated_copies(const Job& job) {
  for (const ArrayUse& use : job.arrays()) {
    if (use.access == Access::update) use.array->drop_outdated_copies();
  }
}

class Pass {
 public:
  Pass(Machine& machine, Job& job)
      : machine_(&machine),
        job_(&job),
        record_(&machine.record(job.key())),
        selector_(machine, job, *record_),
        policy_(make_policy(machine.settings(), job.count(),
                            std::max(grain_of(job.count()), job.grain()), job.grain())),
        name_(machine.trace().enabled() ? machine.trace().keep(job.name()) : ""),
        master_(job.part(), *policy_) {}

  void run();

 private:
  DeviceWorker& make_worker(const ReadyDevice& recruit);
  void add_devices(const std::vector<ReadyDevice>& recruits);
  void leave_cores_to_staging(const std::vector<ReadyDevice>& recruits);
  void prepare_arrays(const std::vector<ReadyDevice>& recruits);
  bool overburdened(const std::vector<ReadyDevice>& recruits, std::size_t device, Index bound);
  void serve(double start);
  void run_on_cpu(int slot, Range task) const;

  Machine* machine_;
  Job* job_;
  KernelStats* record_;
  DeviceSelector selector_;
  CorePlan cores_;
  CpuTask cpu_task_ = [this](int slot, Range task) { run_on_cpu(slot, task); };
  std::unique_ptr<Policy> policy_;
  std::string_view name_;  // In the trace.
  std::deque<DeviceWorker> devices_;
  Master master_;  // Last, so that it stops the slots before anything that they use goes.
};

void Pass::run() {
  const std::vector<ReadyDevice> recruits = selector_.recruit(0);
  const double start = now();
  cores_ = plan_cores(*machine_, *job_, recruits);
  prepare_arrays(recruits);
  add_devices(recruits);
  leave_cores_to_staging(recruits);
  add_cpu_slots(master_, *machine_, cores_, *record_,
                {&cpu_task_, job_->full_cpu_task(), !devices_.empty()});
  serve(start);

  for (std::size_t i = 0; i < recruits.size(); ++i)
    record_->devices[recruits[i].accelerator].copying_share = devices_[i].copying_share();
  for (DeviceWorker& device : devices_) device.finish_pass();
  drop_outdated_copies(*job_);
  for (const ArrayUse& use : job_->arrays()) {
    if (writes(use.access) && use.array->is_view()) use.array->fetch(use.array->all_rows());
  }
  machine_->trace().add_step(name_, start, job_->part().size());
  const double seconds = now() - start;
  record_->seconds += seconds;
  machine_->journal().loop_seconds += seconds;
}

/// Afterwards the only inputs that the host lacks are rows that a device of this pass wrote.
void Pass::prepare_arrays(const std::vector<ReadyDevice>& recruits) {
  for (const ArrayUse& use : job_->arrays()) {
    const Range rows = use.array->all_rows();
    if (travels_whole(use)) use.array->fetch(rows);
    for (const auto& accelerator : machine_->accelerators()) {
      if (std::ranges::count(recruits, accelerator.get(), &ReadyDevice::accelerator) > 0) continue;
      if (Mirror* mirror = use.array->find_mirror(accelerator->memory)) mirror->write_back(rows);
    }
  }
}

DeviceWorker& Pass::make_worker(const ReadyDevice& recruit) {
  const Device& device = recruit.accelerator->device;
  recruit.accelerator->stats.loop = name_;
  DeviceWorker& worker =
      devices_.emplace_back(*recruit.accelerator, *recruit.kernel, *job_,
                            max_slots(*machine_, *recruit.accelerator), cores_.master_spins);
  if (device.path() == Path::fused && worker.copies()) {
    machine_->journal().note(
        fmt::format("{} cannot address every array in place, so some are copied", device.name()));
  }
  return worker;
}

/// Rows that a device wrote in an earlier pass stay its own, which spares copying them.
void Pass::add_devices(const std::vector<ReadyDevice>& recruits) {
  std::vector<RangeSet> bound;
  RangeSet taken;
  RangeSet contested;
  for (const ReadyDevice& recruit : recruits) {
    bound.push_back(make_worker(recruit).newer());
    contested.add(taken.within(bound.back()));
    taken.add(bound.back());
  }
  for (std::size_t i = 0; i < recruits.size(); ++i) {
    const bool releases_all = job_->grain() > 1 || overburdened(recruits, i, bound[i].size());
    const RangeSet released = releases_all ? bound[i] : contested;
    devices_[i].write_back(released);
    bound[i].remove(released);
  }
  for (std::size_t i = 0; i < recruits.size(); ++i) {
    master_.add(devices_[i], *recruits[i].speed, recruits[i].accelerator->stats,
                {devices_[i].resident(), bound[i]});
  }
}

/// Whether copying a device's rows to the host, so that all can share them, ends the pass sooner.
bool Pass::overburdened(const std::vector<ReadyDevice>& recruits, std::size_t device, Index bound) {
  const auto rate_of = [&](std::size_t i) {
    return recruits[i].speed->rate(static_cast<int>(devices_[i].mailboxes().size()));
  };
  if (bound == 0 || rate_of(device) == 0) return false;
  double total = record_->threads.rate(cores_.threads) +
                 record_->master_slot.rate(cores_.master_works ? 1 : 0);
  for (std::size_t i = 0; i < recruits.size(); ++i) total += rate_of(i);
  const auto rows = static_cast<double>(bound);
  return rows / rate_of(device) >
         static_cast<double>(job_->part().size()) / total + rows / devices_[device].staging_rate();
}

/// A staging thread that must wait for a core holds up a whole device, which is worth more than a
/// CPU slot. So they get as many cores as they needed in the last pass.
void Pass::leave_cores_to_staging(const std::vector<ReadyDevice>& recruits) {
  if (machine_->settings().cpu_threads) return;
  double cores = 0;
  for (std::size_t i = 0; i < recruits.size(); ++i) {
    const DeviceContext* accelerator = recruits[i].accelerator;
    if (!devices_[i].streams() || accelerator->device.capabilities().is_cpu()) continue;
    const double at_first = devices_[i].resident().empty() ? 1 : 0;
    cores += record_->devices[accelerator].copying_share.value_or(at_first) *
             accelerator->memory.staging_threads();
  }
  cores_.threads -= std::min(cores_.threads, static_cast<int>(std::lround(cores)));
}

void Pass::serve(double start) {
  Backoff backoff = cores_.masters_backoff();
  double last_recruited = start;
  while (!master_.done()) {
    const double time = now();
    master_.poll(time) ? backoff.reset() : backoff.wait();
    if (time - last_recruited < recruiting_interval || !selector_.hopeful()) continue;
    last_recruited = time;
    const auto count = static_cast<double>(job_->part().size());
    const double claimed = count - static_cast<double>(master_.unclaimed());
    for (const ReadyDevice& recruit : selector_.recruit((time - start) * count / claimed)) {
      DeviceWorker& worker = make_worker(recruit);
      master_.add(worker, *recruit.speed, recruit.accelerator->stats, {worker.resident(), {}});
    }
  }
}

/// A CPU slot times its own tasks, since a master that works sees them end late.
void Pass::run_on_cpu(int slot, Range task) const {
  Track* track = machine_->cpu_track();
  const double begin = track != nullptr ? now() : 0;
  job_->run_on_cpu(slot, task);
  if (track != nullptr) track->add(slot, {name_, begin, now(), task.size()});
}

}  // namespace

std::unique_ptr<Policy> make_policy(const Settings& settings, Index count, Index grain,
                                    Index unit) {
  switch (settings.scheduler) {
    case Scheduler::dynamic:
      return std::make_unique<DynamicPolicy>(
          round_up(settings.chunk.value_or(DynamicPolicy::default_chunk(count)), unit));
    case Scheduler::static_even:
      return std::make_unique<StaticEvenPolicy>(grain);
    case Scheduler::static_profiled:
      return std::make_unique<StaticProfiledPolicy>(grain);
    case Scheduler::adaptive:
      break;
  }
  return std::make_unique<AdaptivePolicy>(grain);
}

void run_pass(Machine& machine, Job& job) {
  for (const ArrayUse& use : job.arrays()) {
    if (use.access == Access::write) use.array->invalidate(use.array->all_rows());
  }
  if (job.part().empty()) return drop_outdated_copies(job);
  try {
    Pass(machine, job).run();
  } catch (...) {
    drop_outdated_copies(job);
    throw;
  }
}

}  // namespace scfree::detail
