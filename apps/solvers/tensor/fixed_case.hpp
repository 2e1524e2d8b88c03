#pragma once

#include <scfree/fixed_case.hpp>

namespace scfree::tensor {

/// Of transform.cl.
extern const FixedCase fixed_case;

}  // namespace scfree::tensor
