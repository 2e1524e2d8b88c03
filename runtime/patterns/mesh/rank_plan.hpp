#pragma once

#include <memory>
#include <vector>

#include <scfree/detail/untyped_mesh.hpp>

#include "engine/context.hpp"
#include "patterns/mesh/part.hpp"

namespace scfree::detail {

/// What a rank keeps of a mesh.
struct RankPlan {
  Part whole;
  std::vector<WeighedBlock> blocks;  ///< In the order of their nodes.
  std::vector<Neighbour> neighbours;
  /// The caller's numbers, as arrays of `whole`. Padding has -1.
  std::unique_ptr<ArrayData> node_numbers;
  std::unique_ptr<ArrayData> edge_numbers;
  Index edge_count = 0;  ///< Of all ranks.
};

/// Collective. Throws `InputError`.
RankPlan plan_mesh(Context& context, Index nodes, int arity, UntypedMesh::Indices ends,
                   const MeshOptions& options);

/// Some of the blocks of `whole`, as a part of its own.
Part cut_part(Context& context, const Part& whole, std::span<const WeighedBlock> blocks,
              Range some);

}  // namespace scfree::detail
