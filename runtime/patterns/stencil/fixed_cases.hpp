#pragma once

#include <array>

#include <scfree/fixed_case.hpp>

#include "patterns/stencil/device_plan.hpp"

namespace scfree::detail {

extern const std::array<FixedCase, 5> stencil_cases;

/// The one whose kernel is most like that of `plan`.
const FixedCase& fixed_case_of(const DevicePlan& plan, int dimensions);

}  // namespace scfree::detail
