#include "workers/cpu_pool.hpp"

#include "base/clock.hpp"
#include "schedule/master.hpp"
#include "schedule/policies/dynamic.hpp"

namespace scfree::detail {

Team::Team(Machine& machine)
    : machine_(&machine), size_(machine.cpu_slots() > 0 ? machine.cpu_slots() : machine.cores()) {
  if (machine.cpu_slots() == 0) borrowed_.emplace(size_ - 1, machine.settings().node.processors);
}

void Team::run(Index count, Index grain, const std::function<void(Range)>& work) {
  constexpr Index tasks_for_a_slot = 8;
  if (count == 0) return;
  if (size_ == 1 || count <= grain) return work({0, count});

  const CpuTask task = [&](int /*slot*/, Range part) { work(part); };
  const WorkerTraits traits{.unattended = 0};
  const DynamicPolicy policy(round_up(ceil_div(count, tasks_for_a_slot * size_), grain));
  ThreadPool& threads = borrowed_ ? *borrowed_ : machine_->threads();
  threads.prepare(task, size_ - 1, traits);
  machine_->master_slot().prepare(task, 1, traits);
  Speed threads_speed;
  Speed own_speed;
  WorkerStats stats;
  Master master({0, count}, policy);
  master.add(threads, threads_speed, stats);
  master.add(machine_->master_slot(), own_speed, stats);
  for (Backoff backoff(1e-3); !master.done();)
    master.poll(now()) ? backoff.reset() : backoff.wait();
}

}  // namespace scfree::detail
