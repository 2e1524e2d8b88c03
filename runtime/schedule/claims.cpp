#include "schedule/claims.hpp"

#include <algorithm>
#include <cmath>

#include "schedule/cost_model.hpp"

namespace scfree::detail {
namespace {

/// Whether the others would be done with everything before `own` finishes one task.
bool ends_last(std::span<const Claimant> claimants, const Claimant& own, Index ready) {
  double rate = 0;
  double latency = infinite;
  for (const Claimant& other : claimants) {
    if (&other == &own || other.rate == 0) continue;
    rate += other.rate;
    ready += other.in_hand;
    latency = std::min(latency, other.latency);
  }
  return rate > 0 && own.latency > std::max(latency, static_cast<double>(ready) / rate);
}

Index probe_of(std::span<const Claimant> claimants, const Claimant& own, Index ready) {
  return own.in_hand > 0 ? 0 : std::min(own.probe, ceil_div(ready, std::ssize(claimants)));
}

/// What would let all end together, if no more came.
Index balanced_claim(std::span<const Claimant> claimants, const Claimant& own, Index ready) {
  if (own.rate == 0) return probe_of(claimants, own, ready);
  if (ends_last(claimants, own, ready)) return 0;
  double rate = 0;
  Index work = ready;
  for (const Claimant& other : claimants) {
    if (other.rate == 0 || ends_last(claimants, other, ready)) continue;
    rate += other.rate;
    work += other.in_hand;
  }
  return to_elements(std::ceil(static_cast<double>(work) * own.rate / rate)) - own.in_hand;
}

Index static_claim(std::span<const Claimant> claimants, const Claimant& own, Index ready) {
  double weight = 0;
  Index work = ready;
  for (const Claimant& other : claimants) {
    if (other.weight == 0) return own.weight == 0 ? probe_of(claimants, own, ready) : 0;
    weight += other.weight;
    work += other.claimed;
  }
  return to_elements(std::ceil(static_cast<double>(work) * own.weight / weight)) - own.claimed;
}

}  // namespace

Index claim_of(const PolicyKind& policy, std::span<const Claimant> claimants, std::size_t one,
               Index ready) {
  if (claimants.size() == 1 || policy.is_greedy) return ready;
  const auto claim = policy.is_static() ? static_claim : balanced_claim;
  return std::clamp<Index>(claim(claimants, claimants[one], ready), 0, ready);
}

}  // namespace scfree::detail
