#pragma once

#include "codegen/kernel.hpp"

namespace scfree::detail {

/// Wraps the function in cl_kernels/reduction/reduction.cl, with its shapes as constants.
KernelPlan plan_reduction_kernel(const ReductionLoop& loop, std::span<const Parameter> parameters,
                                 const Capabilities& device, int group_size);

}  // namespace scfree::detail
