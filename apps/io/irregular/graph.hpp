#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::io {

/// A directed graph of at most 2^31 - 1 vertices.
struct Graph {
  std::vector<std::uint64_t> ids;  ///< The file's own id of each vertex, ascending.
  /// From and to for each edge, as positions in `ids`, sorted by from and then by to. No edge is
  /// repeated; self-loops are kept.
  std::vector<int> ends;
  std::vector<std::string> notes{};  ///< What the reader had to assume.

  Index vertex_count() const { return std::ssize(ids); }
  Index edge_count() const { return std::ssize(ends) / 2; }
};

struct GraphOptions {
  bool undirected = false;         ///< Adds the reverse of each edge.
  std::filesystem::path vertices;  ///< For an edge list: a file of all its vertices, one id a line.
  int threads = 1;
};

/// Reads a Matrix Market coordinate file or an edge list, whichever the content is. The result has
/// a vertex or more. It, or the `InputError`, is the same on any number of threads.
Graph read_graph(const std::filesystem::path& path, const GraphOptions& options = {});

/// An R-MAT graph with Graph500's probabilities: 2^`scale` vertices, scrambled, and
/// `edges_per_vertex` edges for each before repeats are removed. It is the same on any number of
/// threads. Throws `InputError` unless `scale` is from 1 to 30 and `edges_per_vertex` from 1 to
/// 2^20.
Graph rmat_graph(int scale, int edges_per_vertex, std::uint64_t seed, int threads);

/// Writes the CSV `vertex,rank`, in the file's own ids. Throws `InputError` if `path` cannot be
/// written, and `Error` unless there is one rank for each vertex.
void write_ranks(const std::filesystem::path& path, const Graph& graph,
                 std::span<const double> ranks);

}  // namespace scfree::io
