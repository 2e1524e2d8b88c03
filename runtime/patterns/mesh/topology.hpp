#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <scfree/detail/untyped_mesh.hpp>

#include "workers/cpu_pool.hpp"

namespace scfree::detail {

/// A node with more entries than this is a *hub*, and gets several ELL rows.
inline constexpr Index max_ell_row_entries = 256;

/// Throws `InputError` unless a mesh can have so many nodes.
void check_node_count(Index nodes);

/// The caller's edges, checked and counted.
class Topology {
 public:
  /// Throws `InputError`, naming the first edge that is wrong.
  Topology(CpuPool& cpu, Index nodes, int arity, UntypedMesh::Indices ends, bool directed);

  Index nodes() const { return nodes_; }
  Index edges() const { return std::ssize(ends_) / arity_; }
  int arity() const { return arity_; }
  /// How many ends, the last ones, list an edge.
  int lists() const { return lists_; }
  std::span<const int> ends_of(Index edge) const { return ends_.subspan(edge * arity_, arity_); }

  /// The length of each of a node's lists, and their sum.
  std::span<const int> counts_of(Index node) const {
    return std::span(counts_).subspan(node * lists_, lists_);
  }
  Index entries_of(Index node) const;
  /// Differs, all but surely, between different edges.
  Index digest() const { return digest_; }

 private:
  void count(CpuPool& cpu);

  Index nodes_;
  int arity_;
  int lists_;
  std::vector<int> narrowed_;
  std::span<const int> ends_;
  std::vector<int> counts_;
  Index digest_ = 0;
};

}  // namespace scfree::detail
