#pragma once

#include <memory>

#include "codegen/kernel.hpp"
#include "engine/context.hpp"
#include "schedule/policy.hpp"

namespace scfree::detail {

/// The policy that `settings` choose for `count` elements, whose tasks may begin on any `grain`,
/// and must on a `unit`.
std::unique_ptr<Policy> make_policy(const Settings& settings, Index count, Index grain,
                                    Index unit = 1);

/// Runs each of this rank's elements of `job` once, on the machine's CPU slots and devices, with
/// the calling thread as the master. When it returns or throws, no slot is running and no copy is
/// under way.
void run_pass(Machine& machine, Job& job);

}  // namespace scfree::detail
