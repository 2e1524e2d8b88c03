#pragma once

#include "patterns/mesh/mesh_job.hpp"

namespace scfree::detail {

/// Wraps the job's function in cl_kernels/mesh/edge_loop.cl or node_loop.cl. The kernel takes the
/// tables, the workspace, the plain values, and then the rest of `MeshJob::uses`.
KernelPlan plan_mesh_kernel(const MeshJob& job, const Capabilities& device, int group_size);

}  // namespace scfree::detail
