#pragma once

#include "patterns/job.hpp"
#include "patterns/machine.hpp"

namespace scfree::detail {

/// Runs each of this rank's elements of `job` once, on the machine's CPU slots and devices, with
/// the calling thread as the master. When it returns or throws, no slot is running and no copy is
/// under way.
void run_pass(Machine& machine, Job& job);

}  // namespace scfree::detail
