// Nodes, the edges between them, and values on both. docs/meshes.md has the whole pattern.
#pragma once

#include <array>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <scfree/detail/untyped_mesh.hpp>
#include <scfree/mesh_options.hpp>
#include <scfree/range.hpp>
#include <scfree/runtime.hpp>

namespace scfree {

/// The plan for loops over edges that each join `Arity` nodes: 2 in a graph, 4 for tetrahedra. It
/// renumbers and divides the nodes, but callers see only their own numbering. Each rank keeps only
/// its part. Copies stand for the same mesh.
template <int Arity = 2>
class Mesh {
  static_assert(Arity >= 2, "an edge joins at least two nodes");

 public:
  /// `ends` has the nodes of each edge in turn, numbered from 0, and is not kept. Collective: every
  /// rank passes the whole mesh.
  Mesh(Runtime& runtime, Index nodes, std::span<const int> ends, const MeshOptions& options = {})
      : untyped_(runtime, nodes, Arity, ends, options) {}
  /// The same with 64-bit numbers.
  Mesh(Runtime& runtime, Index nodes, std::span<const Index> ends, const MeshOptions& options = {})
      : untyped_(runtime, nodes, Arity, ends, options) {}

  /// Of all ranks together.
  Index nodes() const { return untyped_.count(detail::Location::nodes); }
  /// Of all ranks together.
  Index edges() const { return untyped_.count(detail::Location::edges); }

 private:
  friend struct detail::MeshAccess;
  friend class Particles;

  explicit Mesh(const detail::UntypedMesh& untyped) : untyped_(untyped) {}

  detail::UntypedMesh untyped_;
};

/// A row of `Columns` values for each node or each edge of a mesh; name it as `Nodes` or `Edges`.
/// Rows stay where they were last computed. Everything here is collective.
template <detail::Location Where, class T, int Columns>
class MeshArray {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                "a mesh's arrays hold numbers of 32 or 64 bits");
  static_assert(Columns >= 1);

 public:
  /// Zeros.
  template <int Arity>
  explicit MeshArray(const Mesh<Arity>& mesh)
      : untyped_(detail::MeshAccess::untyped(mesh), Where, Columns, sizeof(T)) {}
  /// A copy of `values`, as for `assign`.
  template <int Arity>
  MeshArray(const Mesh<Arity>& mesh, std::span<const T> values) : MeshArray(mesh) {
    assign(values);
  }

  /// The mesh's nodes or edges.
  Index rows() const { return untyped_.mesh().count(Where); }
  /// The values in a row.
  static constexpr Index columns() { return Columns; }

  /// Sets every row, in the caller's numbering. Every rank passes the same values.
  void assign(std::span<const T> values) { untyped_.assign(values.data(), std::ssize(values)); }

  /// A copy of every row, in the caller's numbering.
  std::vector<T> gather() const {
    std::vector<T> values;
    untyped_.gather([&](Index count) {
      values.resize(static_cast<std::size_t>(count));
      return static_cast<void*>(values.data());
    });
    return values;
  }

 private:
  friend struct detail::MeshAccess;

  detail::UntypedMeshArray untyped_;
};

/// `Columns` values for each node of a mesh.
template <class T, int Columns = 1>
using Nodes = MeshArray<detail::Location::nodes, T, Columns>;

/// `Columns` values for each edge of a mesh.
template <class T, int Columns = 1>
using Edges = MeshArray<detail::Location::edges, T, Columns>;

/// A directed mesh whose edges are the pairs of nodes that are near each other. Those have no
/// numbers, and so no `Edges`.
class Particles : public Mesh<2> {
 public:
  /// A loop over their edges is refused until `connect`. Collective.
  Particles(Runtime& runtime, Index count) : Mesh(detail::UntypedMesh(runtime, count)) {}

  /// Replaces the edges with one in each direction between any two nodes that are within `radius`
  /// in a periodic `box`, and perhaps between some that are beyond it by a millionth of the box.
  /// The first three columns of `position` are the coordinates, which may lie outside the box.
  ///
  /// This runs where the nodes are, and moves them, with all their `Nodes`, to the worker and rank
  /// whose region they have entered. Collective.
  template <class T, int Columns>
  void connect(const Nodes<T, Columns>& position, double radius, const std::array<double, 3>& box) {
    static_assert(std::is_floating_point_v<T> && Columns >= 3, "a position is 3 floats or doubles");
    untyped_.connect(detail::MeshAccess::untyped(position), radius, box);
  }
};

}  // namespace scfree
