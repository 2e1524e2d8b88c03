// From the rows of a file to a `Graph`, whatever the format.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "io/graph/graph.hpp"
#include "io/sorted_ids.hpp"
#include "io/text/line_scanner.hpp"

namespace scfree::io {

/// A vertex with no edge costs memory but no text, so the size of a file cannot bound these.
constexpr std::int64_t max_unnamed_vertices = std::int64_t{1} << 24;

/// What a piece of a file holds, in its order.
struct EdgeRows {
  std::vector<std::uint64_t> ends;            ///< The ids of from and to for each edge.
  std::vector<double> weights;                ///< None, or one for each edge.
  std::vector<std::uint64_t> other_vertices;  ///< Those that no edge need have.
  std::int64_t rows = 0;                      ///< That gave the edges; one may give both ways.

  void add(std::uint64_t from, std::uint64_t to) {
    ends.push_back(from);
    ends.push_back(to);
    ++rows;
  }
};

using EdgePieces = std::vector<EdgeRows>;
using PieceReader = std::function<void(LineScanner&, EdgeRows&)>;

/// Calls `read` on each piece of the lines after the scanner's. On one thread, it does so in order.
EdgePieces read_pieces(const LineScanner& scanner, int threads, const PieceReader& read);
std::int64_t count_rows(const EdgePieces& edges);
std::vector<std::uint64_t> ids_from_one(std::int64_t count);

/// Keys sort as edges do in a `Graph`.
constexpr std::uint64_t key_of(std::uint64_t from, std::uint64_t to) { return from << 32 | to; }
constexpr int from_of(std::uint64_t key) { return static_cast<int>(key >> 32); }
constexpr int to_of(std::uint64_t key) { return static_cast<int>(key & 0xffffffff); }
/// `Graph::ends`, of keys in any order and with repeats.
std::vector<int> ends_of(std::vector<std::uint64_t> keys, int threads);

struct Assembly {
  const InputFile& file;
  bool is_undirected = false;     ///< Each edge but a loop gets its reverse, of the same weight.
  bool has_all_vertices = false;  ///< Every end is among the ids that are passed.
  int threads = 1;
};

/// The graph whose vertices are `ids` and the ends of `edges`. If there are `names`, each id is a
/// position among them. The weights of a repeated edge add up.
Graph assemble_graph(EdgePieces edges, std::vector<std::uint64_t> ids,
                     std::vector<std::string> names, const Assembly& assembly);

/// The same where from and to are vertices of two kinds, which get names such as "left:7" and
/// "right:7".
Graph assemble_bipartite(EdgePieces edges, std::array<std::vector<std::uint64_t>, 2> sides,
                         const std::vector<std::string>& names, const Assembly& assembly);

/// Adds a note if a graph without weights has fewer edges than its file has `rows`.
void note_repeats(Graph& graph, std::int64_t rows, const InputFile& file);

}  // namespace scfree::io
