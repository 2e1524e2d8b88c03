// An order of a mesh's nodes in which any range makes a good part: for a rank, a device or a block.
#pragma once

#include <vector>

#include <scfree/mesh_options.hpp>

#include "patterns/mesh/topology.hpp"

namespace scfree::detail {

/// The caller's numbers of the nodes, in their new order. Throws `InputError` for bad options.
std::vector<int> order_nodes(CpuPool& cpu, const Topology& topology, const MeshOptions& options);

}  // namespace scfree::detail
