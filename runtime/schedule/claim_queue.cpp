#include "schedule/claim_queue.hpp"

#include <utility>

namespace scfree::detail {

Index ClaimQueue::elements_in_transit() const {
  Index elements = 0;
  for (const Range claim : in_transit_) elements += claim.size();
  return elements;
}

void ClaimQueue::push(Range claim) {
  waiting_.push_back(claim);
  size_ += claim.size();
  claimed_ += claim.size();
}

void ClaimQueue::advance(bool between_launches) {
  if (between_launches && size_ > 0 && !contains(window_, next().begin))
    window_ = worker_->open_window(next());
  while (!waiting_.empty()) {
    Range& claim = waiting_.front();
    const Range part = worker_->try_stage(claim);
    if (part.empty()) break;
    in_transit_.push_back(part);
    if (worker_->traits().holds_results) held_.add(part);
    claim.begin = part.end;
    if (claim.empty()) waiting_.pop_front();
  }
  if (in_transit_.empty()) return;
  for (const std::size_t late = worker_->claims_in_transit(); in_transit_.size() > late;) {
    ready_.push_back(in_transit_.front());
    in_transit_.pop_front();
  }
}

RangeSet ClaimQueue::drain_posted() {
  if (held_.empty()) return {};
  RangeSet unposted;
  for (const Range claim : in_transit_) unposted.add(claim);
  for (const Range claim : ready_) unposted.add(claim);
  held_.remove(unposted);
  return std::exchange(held_, std::move(unposted));
}

}  // namespace scfree::detail
