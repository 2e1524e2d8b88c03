#include "schedule/static_policy.hpp"

#include <algorithm>
#include <cmath>

#include "schedule/cost_model.hpp"

namespace scfree::detail {
namespace {

/// A slot gets about this many tasks, so that one that is held up delays the end by little.
constexpr Index tasks_for_a_slot = 8;

}  // namespace

Index StaticPolicy::claim(const Situation& situation, std::size_t worker) const {
  const Outlook& outlook = situation.workers[worker];
  double total = 0;
  for (const Outlook& each : situation.workers) total += weight(situation, each);
  // Rounded up, the parts cover the pass.
  const Index part = to_elements(
      std::ceil(static_cast<double>(situation.count) * weight(situation, outlook) / total));
  return round_up(std::max<Index>(part - outlook.claimed, 0), grain_);
}

Index StaticPolicy::task(const Situation& situation, std::size_t worker) const {
  const Outlook& outlook = situation.workers[worker];
  const Index smallest = CostModel(situation, grain_).smallest_task(worker);
  const Index tasks = outlook.slots * (outlook.traits->live ? tasks_for_a_slot : 1);
  const Index longest = to_elements(outlook.slot_rate * outlook.traits->longest_task);
  return round_up(std::max<Index>(1, std::min(ceil_div(outlook.claimed, tasks), longest)),
                  smallest);
}

/// Within a side, CPU workers count by their slots, and devices alike.
double StaticEvenPolicy::weight(const Situation& situation, const Outlook& outlook) const {
  const auto size = [](const Outlook& one) { return one.traits->holds_results ? 1 : one.slots; };
  double side = 0;
  for (const Outlook& other : situation.workers) {
    if (other.traits->holds_results == outlook.traits->holds_results) side += size(other);
  }
  return size(outlook) / side;
}

Index StaticProfiledPolicy::claim(const Situation& situation, std::size_t worker) const {
  const auto profiled = [](const Outlook& one) { return one.measured() && !one.outgrown; };
  if (std::ranges::all_of(situation.workers, profiled))
    return StaticPolicy::claim(situation, worker);
  const Outlook& outlook = situation.workers[worker];
  if (profiled(outlook) || outlook.claimed > 0) return 0;
  const Index sample = outlook.slots * CostModel(situation, unit()).smallest_task(worker);
  const Index even_share = ceil_div(situation.count, std::ssize(situation.workers));
  return round_up(std::min(sample, even_share), unit());
}

}  // namespace scfree::detail
