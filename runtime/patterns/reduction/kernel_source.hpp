#pragma once

#include <span>
#include <vector>

#include <scfree/detail/loop.hpp>

#include "patterns/job.hpp"
#include "patterns/reduction/layout.hpp"

namespace scfree::detail {

/// The declarations that the loop's function and its parameters' types need.
std::vector<const Declaration*> declarations_of(const ReductionLoop& loop,
                                                std::span<const Parameter> parameters);

/// Wraps the loop's function in cl_kernels/reduction.cl, with its shapes as constants. After the
/// arrays, the kernel takes the workspace and then the plain values.
KernelPlan plan_reduction_kernel(const ReductionLoop& loop, std::span<const Parameter> parameters,
                                 const Capabilities& device, int group_size);

}  // namespace scfree::detail
