#include "schedule/master.hpp"

#include <algorithm>

namespace scfree::detail {

Master::~Master() {
  for (Crew& crew : crews_) crew.abandon();
}

void Master::add(Worker& worker, Speed& speed, Tally& tally, const Holdings& holdings) {
  Crew& crew = crews_.emplace_back(worker, speed, tally, policy_->unit(), backlog_.rows().size());
  outlooks_.emplace_back();
  for (const Range rows : backlog_.withdraw(holdings.bound).ranges()) crew.claims().push(rows);
  backlog_.add_worker(holdings.resident, worker.traits().holds_results);
}

bool Master::done() const { return backlog_.empty() && std::ranges::all_of(crews_, &Crew::done); }

void Master::update_outlook(std::size_t worker, double time) {
  Outlook& outlook = outlooks_[worker];
  const double first_rate = outlook.outgrown ? 0 : outlook.first_rate;
  outlook = crews_[worker].outlook(backlog_.has_resident(worker), time);
  outlook.first_rate = first_rate > 0 ? first_rate : outlook.rate();
}

bool Master::sweep(double time) {
  bool progressed = false;
  for (std::size_t i = 0; i < crews_.size(); ++i) {
    progressed |= crews_[i].observe(time);
    update_outlook(i, time);
  }
  for (std::size_t i = 0; i < crews_.size(); ++i) {
    Crew& crew = crews_[i];
    if (!backlog_.empty() && crew.runs_short(backlog_.has_resident(i))) claim(i, time);
    crew.claims().advance(!crew.launched());
    const Index task_size = crew.claims().has_ready() ? policy_->task(situation(), i) : 0;
    progressed |= crew.feed(task_size, !backlog_.empty(), time);
  }
  for (Crew& crew : crews_) progressed |= crew.lend_master();
  return progressed;
}

void Master::claim(std::size_t worker, double time) {
  Index wanted = policy_->claim(situation(), worker);
  if (wanted == 0) return;
  const Outlook& outlook = outlooks_[worker];
  const bool resident = backlog_.has_resident(worker);
  if (!resident) wanted = std::min(wanted, outlook.traits->staging_claim);
  // The claim was sized for rows of one kind, resident or not, and ends where they do.
  while (wanted > 0 && !backlog_.empty() && backlog_.has_resident(worker) == resident) {
    const Range rows = backlog_.take(worker, round_up(wanted, policy_->unit()));
    crews_[worker].claims().push(rows);
    wanted -= rows.size();
  }
  update_outlook(worker, time);
}

}  // namespace scfree::detail
