#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "io/irregular/graph.hpp"
#include "io/irregular/line_scanner.hpp"
#include "io/irregular/sorted_ids.hpp"

namespace scfree::io {

/// `scanner` has just read the word "%%MatrixMarket".
Graph read_matrix_market(LineScanner& scanner, const GraphOptions& options);
Graph read_edge_list(const TextFile& text, const GraphOptions& options);

/// The ids in each piece of a file, in order.
using IdPieces = std::vector<std::vector<std::uint64_t>>;
using LineReader = std::function<void(LineScanner&, std::vector<std::uint64_t>&)>;

/// Calls `read_line` on each line after the scanner's, to append its ids to those of its piece.
IdPieces read_pieces(const LineScanner& scanner, int threads, const LineReader& read_line);

/// The graph of `edges`, which hold the ids of from and to for each edge, all among `vertices`.
Graph assemble_graph(SortedIds vertices, IdPieces edges, bool add_reverses, int threads);

}  // namespace scfree::io
