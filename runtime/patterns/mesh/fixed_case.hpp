#pragma once

#include <scfree/fixed_case.hpp>

namespace scfree::detail {

extern const FixedCase mesh_case;

}  // namespace scfree::detail
