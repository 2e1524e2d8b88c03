#include "schedule/policies/adaptive.hpp"

#include <algorithm>
#include <cmath>

#include "schedule/cost_model.hpp"

namespace scfree::detail {
namespace {

/// A slot's next task is this fraction of what is left for it.
constexpr double task_fraction = 0.25;
/// A claim holds at most this many of the longest tasks for each slot.
constexpr double tasks_in_a_claim = 2;

/// How much of its fair share a worker takes at once. It leaves what the others could absorb if its
/// rate proves wrong: half if it is one among equals, and next to nothing if it outruns them all.
double boldness(const SchedulerState& pass, std::size_t worker) {
  constexpr double caution = 0.5;
  if (!std::ranges::all_of(pass.workers, &WorkerState::measured)) return caution;
  double total = 0;
  for (const WorkerState& state : pass.workers) total += state.rate();
  return std::max(caution, pass.workers[worker].rate() / total);
}

/// A worker whose speed is unknown or in doubt runs one small task on each slot, from at most its
/// even share.
Index probe(const SchedulerState& pass, const WorkerState& state, Index smallest_task) {
  if (state.queued + state.running > 0) return 0;
  const Index even_share = ceil_div(pass.unclaimed, std::ssize(pass.workers));
  return std::min(state.slots * smallest_task, even_share);
}

const PolicyRegistration adaptive({Scheduler::adaptive, "adaptive", make_on_grain<AdaptivePolicy>});

}  // namespace

Index AdaptivePolicy::claim(const SchedulerState& pass, std::size_t worker) const {
  const CostModel costs(pass, grain_);
  const WorkerState& state = pass.workers[worker];
  const Index smallest = costs.smallest_task(worker);
  if (!state.measured() || !costs.helps(worker)) {
    const bool in_doubt = !state.measured() || state.outgrown || state.overdue;
    return in_doubt ? round_up(probe(pass, state, smallest), grain_) : 0;
  }

  const double horizon = tasks_in_a_claim * state.traits->longest_task;
  // A worker that is stocked that far ahead waits, so that the claim rests on fresher rates.
  if (state.queued > 0 && state.delay > horizon) return 0;

  const double share = costs.fair_share(worker);
  const double wanted = std::min(share * boldness(pass, worker), state.rate() * horizon);
  const Index elements =
      to_elements(std::max(wanted, std::min(share, costs.smallest_claim(worker))));
  // A few tasks beyond one for each slot would take as long as one more for each. That is still
  // sooner than another launch for the last few.
  const Index round = state.slots * smallest;
  const bool last = elements + smallest > pass.unclaimed;
  if (elements > round && !last) return round_down(elements, round);
  return round_up(std::max<Index>(elements, 1), smallest);
}

Index AdaptivePolicy::task(const SchedulerState& pass, std::size_t worker) const {
  const CostModel costs(pass, grain_);
  const WorkerState& state = pass.workers[worker];
  const Index smallest = costs.smallest_task(worker);
  if (!state.measured()) return smallest;

  const double longest = state.slot_rate * state.traits->longest_task;
  const auto queued = static_cast<double>(state.queued);
  // Inboxes that are filled only once get the whole claim, in even parts.
  const double for_a_slot = state.traits->live
                                ? task_fraction * (queued + costs.fair_share(worker)) / state.slots
                                : std::ceil(queued / state.slots);
  const Index elements = std::max(smallest, to_elements(std::min(for_a_slot, longest)));
  return round_up(elements, round_up(state.traits->full_task, grain_));
}

}  // namespace scfree::detail
