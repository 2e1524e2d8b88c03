#pragma once

#include <span>

#include <scfree/detail/loop.hpp>

#include "codegen/kernel.hpp"
#include "codegen/layout.hpp"

namespace scfree::detail {

/// Wraps the loop's function in cl_kernels/reduction/reduction.cl, with its shapes as constants.
/// After the arrays, the kernel takes the workspace and then the plain values.
KernelPlan plan_reduction_kernel(const ReductionLoop& loop, std::span<const Parameter> parameters,
                                 const Capabilities& device, int group_size);

}  // namespace scfree::detail
