#pragma once

#include <scfree/fixed_case.hpp>

namespace scfree::detail {

extern const FixedCase reduction_case;

}  // namespace scfree::detail
