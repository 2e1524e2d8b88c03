#pragma once

#include "engine/loop.hpp"

namespace scfree::detail {

/// The loop over rows that `call` describes, or only that `part` of it.
std::shared_ptr<const Domain> make_domain(const ReductionLoop& call,
                                          std::optional<Range> part = std::nullopt);

}  // namespace scfree::detail
