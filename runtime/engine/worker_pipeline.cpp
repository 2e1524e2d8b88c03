#include "engine/worker_pipeline.hpp"

#include "engine/shared_pool.hpp"

namespace scfree::detail {

WorkerPipeline::WorkerPipeline(const PassSetup& setup, Assignment assignment)
    : setup_(setup),
      assignment_(std::move(assignment)),
      label_(setup.context->profiler.trace.keep(setup.kernel->source->name)),
      elements_before_(owners_stats().elements) {
  std::erase_if(assignment_.stages, [](const Stage& one) { return one.tasks.empty(); });
  for (const ReadyDevice& ready : assignment_.devices) add_worker(ready);
}

WorkerPipeline::~WorkerPipeline() {
  if (!master_) return;
  master_.reset();
  workers_.clear();
  drop_outdated_copies(stage().arrays);
}

WorkerStats& WorkerPipeline::owners_stats() const {
  return assignment_.on_cpu ? setup_.context->profiler.stats.cpu
                            : assignment_.devices.front().device->stats;
}

DeviceWorker& WorkerPipeline::add_worker(const ReadyDevice& ready) {
  return workers_.emplace_back(ready, *setup_.kernel, setup_.totals, setup_.context->profiler,
                               setup_.cores.master_spins);
}

void WorkerPipeline::begin_stage() {
  stage_begun_ = now();
  has_prefetched_ = false;
  master_.emplace(stage().tasks, *stage().policy);
  if (assignment_.is_shared)
    prepare_shared_rows(setup_.context->devices, assignment_.devices, stage().arrays);
  if (assignment_.on_cpu) use_on_host(stage().arrays);
  for (DeviceWorker& worker : workers_) worker.begin(stage());

  CorePlan cores = setup_.cores;
  const double cpu_rate = setup_.speeds->threads.rate(cores.threads) +
                          setup_.speeds->master_slot.rate(cores.master_works ? 1 : 0);
  const std::vector<Residency> residency = plan_residency(workers_, stage(), cpu_rate);
  for (auto held = residency.begin(); DeviceWorker & worker : workers_)
    master_->add(worker, *worker.ready().speed, worker.ready().device->stats, *held++);
  if (!setup_.context->settings.cpu_threads)
    cores.threads -= std::min(cores.threads, cores_for_staging(workers_));
  if (assignment_.on_cpu) add_cpu_slots(cores);
}

void WorkerPipeline::add_cpu_slots(CorePlan cores) {
  // The master's own tasks are short, because the other slots go unattended meanwhile.
  constexpr double masters_task = 250e-6;
  constexpr double waking_threads = 20e-6;
  constexpr double calling_threads = 3e-6;
  constexpr double tending_a_thread = 5e-6;

  CpuPool& cpu = setup_.context->cpu;
  WorkerStats& stats = setup_.context->profiler.stats.cpu;
  if (stage().has_even_tasks)
    cores.threads = static_cast<int>(std::min<Index>(cores.slots(), stage().tasks.size())) -
                    (cores.master_works ? 1 : 0);
  stats.slots = std::max(stats.slots, cores.slots());
  const bool threads_are_awake = cpu.threads().is_awake(stage_begun_);
  if (cores.threads > 0) {
    WorkerTraits traits{.full_task = stage().full_cpu_task};
    traits.launch_overhead = threads_are_awake ? calling_threads : waking_threads;
    traits.masters_overhead = cores.threads * tending_a_thread;
    if (cores.master_works) traits.unattended = masters_task;
    if (stage().has_even_tasks) traits.unattended = 0;
    cpu.threads().prepare(cpu_task_, cores.threads, traits);
    master_->add(cpu.threads(), setup_.speeds->threads, stats);
  }
  if (cores.master_works) {
    WorkerTraits traits{.full_task = stage().full_cpu_task};
    if (cores.threads > 0 || setup_.has_devices) traits.longest_task = masters_task;
    if (stage().has_even_tasks) traits.unattended = 0;
    cpu.master_slot().times_itself = threads_are_awake;
    cpu.master_slot().prepare(cpu_task_, 1, traits);
    master_->add(cpu.master_slot(), setup_.speeds->master_slot, stats);
  }
}

/// A CPU slot times its own tasks, since a master that works sees them end late.
void WorkerPipeline::run_on_cpu(int slot, Range task) {
  Track* track = setup_.context->cpu.track();
  const double begin = track != nullptr ? now() : 0;
  stage().cpu_task(slot, task);
  if (track != nullptr) track->add(slot, {label_, begin, now(), task.size()});
}

bool WorkerPipeline::advance(bool halos_arrived, double time) {
  if (done()) return false;
  if (!master_) {
    if (stage().needs_halos && !halos_arrived) return false;
    begin_stage();
    time = now();
  }
  if (!master_->done()) {
    const bool progressed = master_->poll(time);
    // The halos cross the bus while the interior is computed.
    const bool has_next = next_ + 1 < assignment_.stages.size() && workers_.size() == 1;
    if (has_next && halos_arrived && workers_.front().can_prefetch() &&
        !std::exchange(has_prefetched_, true))
      workers_.front().prefetch(assignment_.stages[next_ + 1]);
    if (!master_->done()) return progressed;
  }
  if (!std::ranges::all_of(workers_, &DeviceWorker::try_end)) return false;
  master_.reset();
  drop_outdated_copies(stage().arrays);
  busy_seconds_ += now() - stage_begun_;
  ++next_;
  return true;
}

double WorkerPipeline::claimed_share() const {
  return 1 - static_cast<double>(master_->unclaimed()) /
                 static_cast<double>(assignment_.stages[next_].tasks.size());
}

void WorkerPipeline::join(const ReadyDevice& ready) {
  DeviceWorker& worker = add_worker(ready);
  worker.begin(stage());
  master_->add(worker, *ready.speed, ready.device->stats, {worker.resident(), {}});
}

TimingSample WorkerPipeline::finish() {
  if (!assignment_.is_shared) owners_stats().elements = elements_before_ + assignment_.elements;
  return {assignment_.work, busy_seconds_};
}

}  // namespace scfree::detail
