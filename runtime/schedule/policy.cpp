#include "schedule/policy.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include <scfree/error.hpp>

#include "base/settings.hpp"

namespace scfree::detail {
namespace {

std::map<Scheduler, PolicyKind>& registered_policies() {
  static std::map<Scheduler, PolicyKind> kinds;
  return kinds;
}

}  // namespace

PolicyRegistration::PolicyRegistration(const PolicyKind& kind) noexcept {
  registered_policies().emplace(kind.scheduler, kind);
  policy_names().emplace(kind.scheduler, kind.name);
}

const PolicyKind& policy_kind(Scheduler scheduler) {
  const auto found = registered_policies().find(scheduler);
  if (found == registered_policies().end()) throw InputError("`scheduler` names no policy");
  return found->second;
}

Index grain_of(Index count) {
  constexpr Index fewest_grains = 1024;
  const Index grain = std::clamp<Index>(count / fewest_grains, 1, largest_grain);
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(grain)));
}

}  // namespace scfree::detail
