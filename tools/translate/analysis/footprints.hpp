// Which values of an array a loop may read. Ranks compare those, and no others.
#pragma once

#include "analysis/accesses.hpp"
#include "analysis/plan.hpp"

namespace scfree::translate {

/// Adds the values of `size` bytes that lie at `offset`, in bytes, throughout `loops`.
void add_footprint(std::vector<Footprint>& footprints, const Polynomial& offset, int size,
                   std::span<const IndexRange> loops, Algebra& algebra);

}  // namespace scfree::translate
