#pragma once

#include <vector>

#include "engine/context.hpp"

namespace scfree::detail {

/// For data that cannot move between ranks later: the share of it that lies before each rank, and
/// then 1. Where all have started GPUs, and those are unlike, shares go by their memories' speeds.
/// Otherwise they are even. Collective.
std::vector<double> shares_before_ranks(Context& context);

}  // namespace scfree::detail
