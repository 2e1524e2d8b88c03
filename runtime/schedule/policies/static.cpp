#include "schedule/policies/static.hpp"

#include <algorithm>
#include <cmath>

#include "schedule/cost_model.hpp"

namespace scfree::detail {
namespace {

/// A slot gets about this many tasks, so that one that is held up delays the end by little.
constexpr Index tasks_for_a_slot = 8;

const PolicyRegistration static_even({Scheduler::static_even, "static-even",
                                      make_on_grain<StaticEvenPolicy>, Rebalancing::never});
const PolicyRegistration static_profiled({Scheduler::static_profiled, "static-profiled",
                                          make_on_grain<StaticProfiledPolicy>, Rebalancing::once});

}  // namespace

Index StaticPolicy::claim(const SchedulerState& pass, std::size_t worker) const {
  const WorkerState& state = pass.workers[worker];
  double total = 0;
  for (const WorkerState& each : pass.workers) total += weight(pass, each);
  // Rounded up, the parts cover the pass.
  const Index part =
      to_elements(std::ceil(static_cast<double>(pass.count) * weight(pass, state) / total));
  return round_up(std::max<Index>(part - state.claimed, 0), grain_);
}

Index StaticPolicy::task(const SchedulerState& pass, std::size_t worker) const {
  const WorkerState& state = pass.workers[worker];
  const Index smallest = CostModel(pass, grain_).smallest_task(worker);
  const Index tasks = state.slots * (state.traits->live ? tasks_for_a_slot : 1);
  const Index longest = to_elements(state.slot_rate * state.traits->longest_task);
  return round_up(std::max<Index>(1, std::min(ceil_div(state.claimed, tasks), longest)), smallest);
}

/// Within a side, CPU workers count by their slots, and devices alike.
double StaticEvenPolicy::weight(const SchedulerState& pass, const WorkerState& state) const {
  const auto size = [](const WorkerState& one) {
    return one.traits->holds_results ? 1 : one.slots;
  };
  double side = 0;
  for (const WorkerState& other : pass.workers) {
    if (other.traits->holds_results == state.traits->holds_results) side += size(other);
  }
  return size(state) / side;
}

Index StaticProfiledPolicy::claim(const SchedulerState& pass, std::size_t worker) const {
  const auto profiled = [](const WorkerState& one) { return one.measured() && !one.outgrown; };
  if (std::ranges::all_of(pass.workers, profiled)) return StaticPolicy::claim(pass, worker);
  const WorkerState& state = pass.workers[worker];
  if (profiled(state) || state.claimed > 0) return 0;
  const Index sample = state.slots * CostModel(pass, unit()).smallest_task(worker);
  const Index even_share = ceil_div(pass.count, std::ssize(pass.workers));
  return round_up(std::min(sample, even_share), unit());
}

}  // namespace scfree::detail
