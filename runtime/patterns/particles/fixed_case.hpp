#pragma once

#include <scfree/fixed_case.hpp>

namespace scfree::detail {

/// Of the search for neighbours.
extern const FixedCase particles_case;

}  // namespace scfree::detail
