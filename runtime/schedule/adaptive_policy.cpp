#include "schedule/adaptive_policy.hpp"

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
double boldness(const Situation& situation, std::size_t worker) {
  constexpr double caution = 0.5;
  if (!std::ranges::all_of(situation.workers, &Outlook::measured)) return caution;
  double total = 0;
  for (const Outlook& outlook : situation.workers) total += outlook.rate();
  return std::max(caution, situation.workers[worker].rate() / total);
}

/// A worker whose speed is unknown or in doubt runs one small task on each slot, from at most its
/// even share.
Index probe(const Situation& situation, const Outlook& outlook, Index smallest_task) {
  if (outlook.queued + outlook.running > 0) return 0;
  const Index even_share = ceil_div(situation.unclaimed, std::ssize(situation.workers));
  return std::min(outlook.slots * smallest_task, even_share);
}

}  // namespace

Index AdaptivePolicy::claim(const Situation& situation, std::size_t worker) const {
  const CostModel costs(situation, grain_);
  const Outlook& outlook = situation.workers[worker];
  const Index smallest = costs.smallest_task(worker);
  if (!outlook.measured() || !costs.helps(worker)) {
    const bool in_doubt = !outlook.measured() || outlook.outgrown || outlook.overdue;
    return in_doubt ? round_up(probe(situation, outlook, smallest), grain_) : 0;
  }

  const double horizon = tasks_in_a_claim * outlook.traits->longest_task;
  // A worker that is stocked that far ahead waits, so that the claim rests on fresher rates.
  if (outlook.queued > 0 && outlook.delay > horizon) return 0;

  const double share = costs.fair_share(worker);
  const double wanted = std::min(share * boldness(situation, worker), outlook.rate() * horizon);
  const Index elements =
      to_elements(std::max(wanted, std::min(share, costs.smallest_claim(worker))));
  // A few tasks beyond one for each slot would take as long as one more for each. That is still
  // sooner than another launch for the last few.
  const Index round = outlook.slots * smallest;
  const bool last = elements + smallest > situation.unclaimed;
  if (elements > round && !last) return round_down(elements, round);
  return round_up(std::max<Index>(elements, 1), smallest);
}

Index AdaptivePolicy::task(const Situation& situation, std::size_t worker) const {
  const CostModel costs(situation, grain_);
  const Outlook& outlook = situation.workers[worker];
  const Index smallest = costs.smallest_task(worker);
  if (!outlook.measured()) return smallest;

  const double longest = outlook.slot_rate * outlook.traits->longest_task;
  const auto queued = static_cast<double>(outlook.queued);
  // Inboxes that are filled only once get the whole claim, in even parts.
  const double for_a_slot =
      outlook.traits->live ? task_fraction * (queued + costs.fair_share(worker)) / outlook.slots
                           : std::ceil(queued / outlook.slots);
  const Index elements = std::max(smallest, to_elements(std::min(for_a_slot, longest)));
  return round_up(elements, round_up(outlook.traits->full_task, grain_));
}

}  // namespace scfree::detail
