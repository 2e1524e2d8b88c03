#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/graph/edge_columns.hpp"
#include "io/graph/graph_assembly.hpp"
#include "io/graph/list_layout.hpp"
#include "io/graph/vertex_keys.hpp"

namespace scfree::io {

/// `scanner` has just read the word "%%MatrixMarket".
Graph read_matrix_market(LineScanner& scanner, const GraphOptions& options);
/// Reads the delimited text after the scanner's line, in any `ListFormat`.
Graph read_list_graph(const LineScanner& scanner, const GraphOptions& options);

// The rows of each `ListFormat`.
EdgePieces read_edge_list(const ListLayout& top, const EdgeColumns& columns, VertexKeys& keys,
                          const GraphOptions& options);
EdgePieces read_adjacency_list(const ListLayout& top, VertexKeys& keys,
                               const GraphOptions& options);
EdgePieces read_adjacency_matrix(const ListLayout& top, VertexKeys& keys,
                                 const GraphOptions& options, std::vector<std::string>& notes);

/// The file that `--vertices` names.
struct VertexList {
  ListLayout top;
  std::vector<std::uint64_t> keys;
};

/// `edge_separator` is that of the graph's own file.
VertexList read_vertex_list(const TextFile& text, char edge_separator, VertexKeys& keys,
                            const GraphOptions& options, std::vector<std::string>& notes);

}  // namespace scfree::io
