#pragma once

#include "engine/loop.hpp"

namespace scfree::detail {

/// The loop over rows that `call` describes.
Loop make_loop(const ReductionLoop& call);

}  // namespace scfree::detail
