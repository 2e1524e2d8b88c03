#include "schedule/adaptive_policy.hpp"

#include <algorithm>
#include <cmath>

namespace scfree::detail {
namespace {

/// A slot's next task is this fraction of what is left for it.
constexpr double task_fraction = 0.25;
/// A claim holds at most this many of the longest tasks for each slot.
constexpr double tasks_in_a_claim = 2;
constexpr std::size_t nobody = -1;

bool measured(const Outlook& outlook) { return outlook.slot_rate > 0; }

double rate_of(const Outlook& outlook) {
  return std::min(outlook.slot_rate * outlook.slots, outlook.staging_rate);
}

Index to_elements(double count) {
  return static_cast<Index>(std::clamp(count, 0.0, static_cast<double>(unlimited)));
}

/// When the measured workers but `left_out` would end, if they shared the unclaimed work perfectly.
double balanced_end(const Situation& situation, std::size_t left_out) {
  // A worker that is busy beyond the end takes no part. Leaving it out moves the end forward.
  for (double end = infinite;;) {
    double rate = 0;
    auto work = static_cast<double>(situation.unclaimed);
    for (std::size_t i = 0; i < situation.workers.size(); ++i) {
      const Outlook& outlook = situation.workers[i];
      if (i == left_out || !measured(outlook) || outlook.delay > end) continue;
      rate += rate_of(outlook);
      work += rate_of(outlook) * outlook.delay;
    }
    if (rate == 0 || work / rate >= end) return end;
    end = work / rate;
  }
}

/// The unclaimed elements that `worker` would run in a perfectly balanced pass.
double fair_share(const Situation& situation, std::size_t worker) {
  const Outlook& outlook = situation.workers[worker];
  return rate_of(outlook) * std::max(0.0, balanced_end(situation, nobody) - outlook.delay);
}

/// How much of its fair share a worker takes at once. It leaves what the others could absorb if its
/// rate proves wrong: half if it is one among equals, and next to nothing if it outruns them all.
double boldness(const Situation& situation, std::size_t worker) {
  constexpr double caution = 0.5;
  if (!std::ranges::all_of(situation.workers, measured)) return caution;
  double total = 0;
  for (const Outlook& outlook : situation.workers) total += rate_of(outlook);
  return std::max(caution, rate_of(situation.workers[worker]) / total);
}

/// Whether others are at work, and would end about as soon if `worker` were never started.
bool not_worth_starting(const Situation& situation, std::size_t worker) {
  const Outlook& outlook = situation.workers[worker];
  const auto at_work = [](const Outlook& other) { return other.queued + other.running > 0; };
  if (outlook.launched || std::ranges::none_of(situation.workers, at_work)) return false;
  const double gain = balanced_end(situation, worker) - balanced_end(situation, nobody);
  return gain < outlook.traits->masters_overhead;
}

}  // namespace

/// A worker of unknown speed runs one small task on each slot, from at most its even share.
Index AdaptivePolicy::probe(const Situation& situation, std::size_t worker) const {
  const Outlook& outlook = situation.workers[worker];
  if (outlook.queued + outlook.running > 0) return 0;
  const Index even_share = ceil_div(situation.unclaimed, std::ssize(situation.workers));
  return round_up(std::min(outlook.slots * smallest_task(outlook), even_share), grain_);
}

Index AdaptivePolicy::smallest_task(const Outlook& outlook) const {
  const Index full = round_up(outlook.traits->full_task, grain_);
  return std::max(full,
                  round_down(to_elements(outlook.slot_rate * outlook.traits->shortest_task), full));
}

double AdaptivePolicy::time_for_one_task(const Outlook& outlook, Index unclaimed) const {
  const auto elements = static_cast<double>(std::min(smallest_task(outlook), unclaimed));
  return outlook.delay + elements / std::min(outlook.slot_rate, outlook.staging_rate);
}

/// Whether the others would be done with everything before `worker` finishes one task. That is
/// never so for the worker that finishes a task soonest.
bool AdaptivePolicy::would_end_last(const Situation& situation, std::size_t worker) const {
  double soonest = infinite;
  for (std::size_t i = 0; i < situation.workers.size(); ++i) {
    if (i == worker || !measured(situation.workers[i])) continue;
    soonest = std::min(soonest, time_for_one_task(situation.workers[i], situation.unclaimed));
  }
  return time_for_one_task(situation.workers[worker], situation.unclaimed) >
         std::max(soonest, balanced_end(situation, worker));
}

Index AdaptivePolicy::claim(const Situation& situation, std::size_t worker) const {
  const Outlook& outlook = situation.workers[worker];
  if (!measured(outlook)) return probe(situation, worker);
  if (would_end_last(situation, worker) || not_worth_starting(situation, worker)) return 0;

  const WorkerTraits& traits = *outlook.traits;
  const double horizon = tasks_in_a_claim * traits.longest_task;
  // A worker that is stocked that far ahead waits, so that the claim rests on fresher rates.
  if (outlook.queued > 0 && outlook.delay > horizon) return 0;

  const double share = fair_share(situation, worker);
  // Below one task a slot, or the work that pays for a launch, a smaller claim gains nothing.
  const double worthwhile =
      std::max(static_cast<double>(outlook.slots * smallest_task(outlook)),
               traits.live ? 0 : 4 * traits.launch_overhead * rate_of(outlook));
  const double wanted = std::min(share * boldness(situation, worker), rate_of(outlook) * horizon);
  const Index elements = to_elements(std::max(wanted, std::min(share, worthwhile)));
  // A few tasks beyond one for each slot would take as long as one more for each. That is still
  // sooner than another launch for the last few.
  const Index round = outlook.slots * smallest_task(outlook);
  const bool last = elements + smallest_task(outlook) > situation.unclaimed;
  if (elements > round && !last) return round_down(elements, round);
  return round_up(std::max<Index>(elements, 1), smallest_task(outlook));
}

Index AdaptivePolicy::task(const Situation& situation, std::size_t worker) const {
  const Outlook& outlook = situation.workers[worker];
  const Index smallest = smallest_task(outlook);
  if (!measured(outlook)) return smallest;

  const double longest = outlook.slot_rate * outlook.traits->longest_task;
  const auto queued = static_cast<double>(outlook.queued);
  // Inboxes that are filled only once get the whole claim, in even parts.
  const double for_a_slot =
      outlook.traits->live
          ? task_fraction * (queued + fair_share(situation, worker)) / outlook.slots
          : std::ceil(queued / outlook.slots);
  const Index elements = std::max(smallest, to_elements(std::min(for_a_slot, longest)));
  return round_up(elements, round_up(outlook.traits->full_task, grain_));
}

}  // namespace scfree::detail
