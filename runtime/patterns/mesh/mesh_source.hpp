#pragma once

#include "patterns/mesh/mesh_execution.hpp"

namespace scfree::detail {

/// Wraps the function in cl_kernels/mesh/edge_loop.cl or node_loop.cl.
KernelPlan plan_mesh_kernel(const MeshExecution& loop, const Capabilities& device, int group_size);

}  // namespace scfree::detail
