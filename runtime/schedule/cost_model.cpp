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
  const WorkerState& state = state_of(worker);
  const Index full = round_up(state.traits->full_task, grain_);
  return std::max(full,
                  round_down(to_elements(state.slot_rate * state.traits->shortest_task), full));
}

double CostModel::smallest_claim(std::size_t worker) const {
  const WorkerState& state = state_of(worker);
  return std::max(static_cast<double>(state.slots * smallest_task(worker)),
                  state.traits->live ? 0 : 4 * state.traits->launch_overhead * state.rate());
}

double CostModel::fair_share(std::size_t worker) const {
  const WorkerState& state = state_of(worker);
  return state.rate() * std::max(0.0, balanced_end(no_worker) - state.delay);
}

bool CostModel::helps(std::size_t worker) const {
  return !would_end_last(worker) && !not_worth_starting(worker);
}

/// When the measured workers but `left_out` would end, if they shared the unclaimed work perfectly.
double CostModel::balanced_end(std::size_t left_out) const {
  // A worker that is busy beyond the end takes no part. Leaving it out moves the end forward.
  for (double end = infinite;;) {
    double rate = 0;
    auto work = static_cast<double>(pass_->unclaimed);
    for (std::size_t i = 0; i < pass_->workers.size(); ++i) {
      const WorkerState& state = state_of(i);
      if (i == left_out || !state.measured() || state.delay > end) continue;
      rate += state.rate();
      work += state.rate() * state.delay;
    }
    if (rate == 0 || work / rate >= end) return end;
    end = work / rate;
  }
}

double CostModel::time_for_one_task(std::size_t worker) const {
  const WorkerState& state = state_of(worker);
  const auto elements = static_cast<double>(std::min(smallest_task(worker), pass_->unclaimed));
  return state.delay + elements / std::min(state.slot_rate, state.staging_rate);
}

/// Whether the others would be done with everything before `worker` finishes one task. That is
/// never so for the worker that finishes a task soonest.
bool CostModel::would_end_last(std::size_t worker) const {
  double soonest = infinite;
  for (std::size_t i = 0; i < pass_->workers.size(); ++i) {
    if (i != worker && state_of(i).measured()) soonest = std::min(soonest, time_for_one_task(i));
  }
  return time_for_one_task(worker) > std::max(soonest, balanced_end(worker));
}

/// Whether others are at work, and would end about as soon if `worker` were never started.
bool CostModel::not_worth_starting(std::size_t worker) const {
  const WorkerState& state = state_of(worker);
  const auto at_work = [](const WorkerState& other) { return other.queued + other.running > 0; };
  if (state.launched || std::ranges::none_of(pass_->workers, at_work)) return false;
  return balanced_end(worker) - balanced_end(no_worker) < state.traits->masters_overhead;
}

}  // namespace scfree::detail
