#pragma once

#include <scfree/fixed_case.hpp>

namespace scfree::detail {

extern const FixedCase batch_case;

}  // namespace scfree::detail
