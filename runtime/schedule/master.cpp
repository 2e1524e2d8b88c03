#include "schedule/master.hpp"

#include <algorithm>

namespace scfree::detail {

Master::~Master() {
  for (WorkerQueue& queue : queues_) queue.abandon();
}

void Master::add(Worker& worker, Speed& speed, WorkerStats& stats, const Residency& residency) {
  WorkerQueue& queue =
      queues_.emplace_back(worker, speed, stats, policy_->unit(), pool_.rows().size());
  states_.emplace_back();
  for (const Range rows : pool_.withdraw(residency.bound).ranges()) queue.claims().push(rows);
  pool_.add_worker(residency.resident, worker.traits().holds_results);
}

bool Master::done() const {
  return pool_.empty() && std::ranges::all_of(queues_, &WorkerQueue::done);
}

void Master::update_state(std::size_t worker, double time) {
  WorkerState& state = states_[worker];
  const double first_rate = state.outgrown ? 0 : state.first_rate;
  state = queues_[worker].state(pool_.has_resident(worker), time);
  state.first_rate = first_rate > 0 ? first_rate : state.rate();
}

bool Master::poll(double time) {
  bool progressed = false;
  for (std::size_t i = 0; i < queues_.size(); ++i) {
    progressed |= queues_[i].observe(time);
    update_state(i, time);
  }
  for (std::size_t i = 0; i < queues_.size(); ++i) {
    WorkerQueue& queue = queues_[i];
    if (!pool_.empty() && queue.runs_short(pool_.has_resident(i))) claim(i, time);
    queue.claims().advance(!queue.launched());
    const Index task_size = queue.claims().has_ready() ? policy_->task(pass(), i) : 0;
    progressed |= queue.feed(task_size, !pool_.empty(), time);
  }
  for (WorkerQueue& queue : queues_) progressed |= queue.lend_master();
  return progressed;
}

void Master::claim(std::size_t worker, double time) {
  Index wanted = policy_->claim(pass(), worker);
  if (wanted == 0) return;
  const WorkerState& state = states_[worker];
  const bool resident = pool_.has_resident(worker);
  if (!resident) wanted = std::min(wanted, state.traits->staging_claim);
  // The claim was sized for rows of one kind, resident or not, and ends where they do.
  while (wanted > 0 && !pool_.empty() && pool_.has_resident(worker) == resident) {
    const Range rows = pool_.take(worker, round_up(wanted, policy_->unit()));
    queues_[worker].claims().push(rows);
    wanted -= rows.size();
  }
  update_state(worker, time);
}

}  // namespace scfree::detail
