#include "schedule/cost_model.hpp"

#include <algorithm>

namespace scfree::detail {
namespace {

constexpr std::size_t no_worker = -1;

}  // namespace

Index to_elements(double count) {
  return static_cast<Index>(std::clamp(count, 0.0, static_cast<double>(unlimited)));
}

Index CostModel::smallest_task(std::size_t worker) const {
  const Outlook& outlook = outlook_of(worker);
  const Index full = round_up(outlook.traits->full_task, grain_);
  return std::max(full,
                  round_down(to_elements(outlook.slot_rate * outlook.traits->shortest_task), full));
}

double CostModel::smallest_claim(std::size_t worker) const {
  const Outlook& outlook = outlook_of(worker);
  return std::max(static_cast<double>(outlook.slots * smallest_task(worker)),
                  outlook.traits->live ? 0 : 4 * outlook.traits->launch_overhead * outlook.rate());
}

double CostModel::fair_share(std::size_t worker) const {
  const Outlook& outlook = outlook_of(worker);
  return outlook.rate() * std::max(0.0, balanced_end(no_worker) - outlook.delay);
}

bool CostModel::helps(std::size_t worker) const {
  return !would_end_last(worker) && !not_worth_starting(worker);
}

/// When the measured workers but `left_out` would end, if they shared the unclaimed work perfectly.
double CostModel::balanced_end(std::size_t left_out) const {
  // A worker that is busy beyond the end takes no part. Leaving it out moves the end forward.
  for (double end = infinite;;) {
    double rate = 0;
    auto work = static_cast<double>(situation_->unclaimed);
    for (std::size_t i = 0; i < situation_->workers.size(); ++i) {
      const Outlook& outlook = outlook_of(i);
      if (i == left_out || !outlook.measured() || outlook.delay > end) continue;
      rate += outlook.rate();
      work += outlook.rate() * outlook.delay;
    }
    if (rate == 0 || work / rate >= end) return end;
    end = work / rate;
  }
}

double CostModel::time_for_one_task(std::size_t worker) const {
  const Outlook& outlook = outlook_of(worker);
  const auto elements = static_cast<double>(std::min(smallest_task(worker), situation_->unclaimed));
  return outlook.delay + elements / std::min(outlook.slot_rate, outlook.staging_rate);
}

/// Whether the others would be done with everything before `worker` finishes one task. That is
/// never so for the worker that finishes a task soonest.
bool CostModel::would_end_last(std::size_t worker) const {
  double soonest = infinite;
  for (std::size_t i = 0; i < situation_->workers.size(); ++i) {
    if (i != worker && outlook_of(i).measured()) soonest = std::min(soonest, time_for_one_task(i));
  }
  return time_for_one_task(worker) > std::max(soonest, balanced_end(worker));
}

/// Whether others are at work, and would end about as soon if `worker` were never started.
bool CostModel::not_worth_starting(std::size_t worker) const {
  const Outlook& outlook = outlook_of(worker);
  const auto at_work = [](const Outlook& other) { return other.queued + other.running > 0; };
  if (outlook.launched || std::ranges::none_of(situation_->workers, at_work)) return false;
  return balanced_end(worker) - balanced_end(no_worker) < outlook.traits->masters_overhead;
}

}  // namespace scfree::detail
