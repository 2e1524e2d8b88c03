#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <scfree/range.hpp>

#include "io/table/table_options.hpp"

namespace scfree::io {

/// A directed graph of at most 2^31 - 1 vertices, which have either ids or names.
struct Graph {
  std::vector<std::uint64_t> ids{};  ///< The file's own id of each vertex, ascending.
  std::vector<std::string> names{};  ///< Distinct, and valid UTF-8.
  /// From and to for each edge, as positions of vertices, sorted by from and then by to. No edge is
  /// repeated; self-loops are kept.
  std::vector<int> ends{};
  std::vector<double> weights{};     ///< None, or for each edge one that is finite and at least 0.
  std::vector<std::string> notes{};  ///< What the reader had to assume.

  Index vertex_count() const { return std::ssize(ids) + std::ssize(names); }
  Index edge_count() const { return std::ssize(ends) / 2; }
  /// The name of the vertex at a position, or its id in digits.
  std::string label(Index vertex) const {
    return names.empty() ? std::to_string(ids[vertex]) : names[vertex];
  }
};

/// What the rows of delimited text are.
enum class ListFormat { edges, adjacency_list, adjacency_matrix };

/// The command line's word on a graph's file. Whatever is not given is found from the file.
struct GraphOptions {
  std::optional<bool> directed{};      ///< `--directed`, `--undirected`
  std::optional<bool> weighted{};      ///< `--weighted`, `--unweighted`
  bool bipartite = false;              ///< `--bipartite`
  bool names = false;                  ///< `--names`
  std::optional<ListFormat> format{};  ///< `--format`
  std::vector<std::string> columns{};  ///< `--columns`: none, or from, to and perhaps the weight.
  std::filesystem::path vertices{};    ///< `--vertices`
  TextOptions text{};
  int threads = 1;
};

/// Reads a Matrix Market file or delimited text, whichever the content is. The result has a vertex
/// or more. It, or the `InputError`, is the same on any number of threads.
Graph read_graph(const std::filesystem::path& path, const GraphOptions& options = {});

/// An R-MAT graph with Graph500's probabilities: 2^`scale` vertices, scrambled, and
/// `edges_per_vertex` edges for each before repeats are removed. It is the same on any number of
/// threads. Throws `InputError` unless `scale` is from 1 to 30 and `edges_per_vertex` from 1 to
/// 2^20.
Graph rmat_graph(int scale, int edges_per_vertex, std::uint64_t seed, int threads);

/// Writes the CSV `vertex,rank`, in the file's own ids or names. Throws `InputError` if `path`
/// cannot be written, and `Error` unless there is one rank for each vertex.
void write_ranks(const std::filesystem::path& path, const Graph& graph,
                 std::span<const double> ranks);

}  // namespace scfree::io
