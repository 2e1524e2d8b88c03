// Turns the branches that differ by element into selects, so that the CPU can run on lanes.
#pragma once

#include "analysis/plan.hpp"

namespace scfree::translate {

/// Rewrites the body of `plan` and sets `varying`, or else sets `why_no_lanes`. Its variables must
/// be declared.
void put_on_lanes(Plan& plan, Symbols& symbols);

}  // namespace scfree::translate
