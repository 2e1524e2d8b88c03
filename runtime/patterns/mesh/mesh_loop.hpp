#pragma once

#include "engine/loop.hpp"
#include "patterns/mesh/mesh_state.hpp"

namespace scfree::detail {

/// With `numbers`, `element` is read from those in place of the mesh's.
std::shared_ptr<const Domain> make_domain(MeshState& mesh, const MeshLoop& call,
                                          MeshValues* numbers = nullptr);

}  // namespace scfree::detail
