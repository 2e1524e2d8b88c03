// Who runs how many of a stream of tasks. A pass has a known count; here more may come.
#pragma once

#include <cstddef>
#include <span>

#include "schedule/policy.hpp"

namespace scfree::detail {

/// The CPU slots together, or one device, as seen by one kind of task.
struct Claimant {
  double rate = 0;     ///< Tasks a second; 0 until it is measured.
  double latency = 0;  ///< The seconds that a lone task takes.
  double weight = 0;   ///< Its part in a static split; 0 until that is fixed.
  Index probe = 1;     ///< The tasks that measure it.
  Index in_hand = 0;
  Index claimed = 0;  ///< In all.
};

/// How many of the `ready` tasks `claimants[one]` may take. While none has any in hand, some may.
Index claim_of(const PolicyKind& policy, std::span<const Claimant> claimants, std::size_t one,
               Index ready);

}  // namespace scfree::detail
