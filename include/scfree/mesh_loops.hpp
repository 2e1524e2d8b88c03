// The irregular reduction: a loop over edges that adds into nodes, and the loop over nodes.
#pragma once

#include <utility>

#include <scfree/detail/mesh_binding.hpp>
#include <scfree/function.hpp>
#include <scfree/mesh.hpp>

namespace scfree {

/// Runs `function`, from `SCFREE_FUNCTION` or `SCFREE_LANE_FUNCTION`, for every edge, on all of the
/// runtime's workers. There is one argument for each of its parameters:
///
/// - `Ends<T>`: `Nodes<T>` to read, as `q[end][column]`.
/// - `Add<T>`: `Nodes<T>` to add into, as `residual[end][column] += flux`.
/// - `Into<T>`: the same for the edge's last node alone, as `force[column] += push`.
/// - `In<T>`, `Out<T>`, `InOut<T>`: `Edges<T>`, of which the function gets the edge's own row.
/// - a table, a reduction or a value: as for `reduce`. Each edge emits once.
///
/// An array that is changed is passed only once. If the loop throws, the totals are unchanged and
/// such arrays unspecified. In a cluster this is collective.
template <int Arity, class Code, bool UsesLanes, class... Arguments>
void over_edges(const Mesh<Arity>& mesh, const detail::ElementFunction<Code, UsesLanes>& function,
                Arguments&&... arguments) {
  detail::run_over<detail::Location::edges>(mesh, function, std::forward<Arguments>(arguments)...);
}

/// The same for every node. `In<T>`, `Out<T>` and `InOut<T>` take `Nodes<T>`.
template <int Arity, class Code, bool UsesLanes, class... Arguments>
void over_nodes(const Mesh<Arity>& mesh, const detail::ElementFunction<Code, UsesLanes>& function,
                Arguments&&... arguments) {
  detail::run_over<detail::Location::nodes>(mesh, function, std::forward<Arguments>(arguments)...);
}

}  // namespace scfree
