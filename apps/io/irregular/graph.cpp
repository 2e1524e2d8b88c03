#include "io/irregular/graph.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <string>
#include <utility>

#include <scfree/error.hpp>

#include "io/atomic_file.hpp"
#include "io/cell.hpp"
#include "io/compression.hpp"
#include "io/extension.hpp"
#include "io/irregular/for_each_part.hpp"
#include "io/irregular/graph_formats.hpp"

namespace scfree::io {
namespace {

constexpr std::int64_t piece_bytes = std::int64_t{4} << 20;
constexpr std::size_t bytes_a_write = std::size_t{64} * 1024;
constexpr int most_scale = 30;
constexpr int most_edges_per_vertex = 1 << 20;

/// Keys sort as edges do in a `Graph`.
constexpr std::uint64_t key_of(std::uint64_t from, std::uint64_t to) { return from << 32 | to; }

std::vector<int> ends_of(std::vector<std::uint64_t> keys, int threads) {
  sort_distinct(keys, threads);
  std::vector<int> ends(2 * keys.size());
  for (std::size_t edge = 0; edge < keys.size(); ++edge) {
    ends[2 * edge] = static_cast<int>(keys[edge] >> 32);
    ends[2 * edge + 1] = static_cast<int>(keys[edge] & 0xffffffff);
  }
  return ends;
}

/// Each bit of the result depends on every bit of `bits`, and no two values give the same.
constexpr std::uint64_t mix(std::uint64_t bits) {
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return bits ^ bits >> 32;
}

/// Draws each edge from its index alone, so that any thread can draw any of them.
class RmatEdges {
 public:
  RmatEdges(int scale, std::uint64_t seed) : scale_(scale), stream_(mix(~seed)) {}

  std::uint64_t key(std::uint64_t edge) const {
    // A level takes 16 bits to pick a quadrant, with the probabilities 0.57, 0.19, 0.19 and 0.05.
    constexpr int levels_a_draw = 4;
    constexpr int draws_an_edge = 8;
    constexpr auto top_left_end = static_cast<unsigned>(0.57 * 0x10000);
    constexpr auto top_end = static_cast<unsigned>(0.76 * 0x10000);
    constexpr auto bottom_left_end = static_cast<unsigned>(0.95 * 0x10000);
    std::uint64_t from = 0;
    std::uint64_t to = 0;
    for (int draw = 0; draw * levels_a_draw < scale_; ++draw) {
      std::uint64_t bits = mix(stream_ + edge * draws_an_edge + draw);
      for (int level = 0; level < levels_a_draw; ++level, bits >>= 16) {
        const unsigned pick = bits & 0xffff;
        const int quadrant = (pick >= top_left_end) + (pick >= top_end) + (pick >= bottom_left_end);
        from = 2 * from + (quadrant >> 1);
        to = 2 * to + (quadrant & 1);
      }
    }
    return key_of(scramble(from), scramble(to));
  }

 private:
  /// Permutes the low `scale_` bits' values, so that a vertex's number says nothing of its degree.
  std::uint64_t scramble(std::uint64_t vertex) const {
    const std::uint64_t mask = (std::uint64_t{1} << scale_) - 1;
    for (const std::uint64_t offset : {stream_, stream_ >> 32}) {
      vertex = (vertex + offset) * 0x9e3779b1 & mask;
      vertex ^= vertex >> (scale_ + 1) / 2;
    }
    return vertex;
  }

  int scale_;
  std::uint64_t stream_;
};

/// Moves to the banner of a Matrix Market file, if one is among the comments and titles at the top.
/// To miss a banner is to read the line of sizes as an edge, so a damaged one is an error.
bool find_banner(LineScanner& scanner) {
  constexpr std::string_view name = "matrixmarket";
  for (int titles = 0; titles <= most_title_lines && scanner.next_raw_line();) {
    const std::string_view line = scanner.rest();
    if (line.empty() || line.starts_with('#')) continue;
    if (starts_as_number(line)) return false;
    if (!line.starts_with('%') && !line.starts_with("\"%")) {
      ++titles;
      continue;
    }
    scanner.skip(std::min(line.find_first_not_of("%#\""), line.size()));
    const std::string word = lower_case(scanner.word());
    if (word == name && !line.starts_with('"')) return true;
    if (word.starts_with(name) && lower_case(line).find("coordinate") != line.npos) {
      scanner.fail("the banner is {}; write its words with no quotes, and only blanks between them",
                   quote(line));
    }
  }
  return false;
}

}  // namespace

IdPieces read_pieces(const LineScanner& scanner, int threads, const LineReader& read_line) {
  IdPieces pieces(std::max<std::int64_t>(threads, scanner.bytes_left() / piece_bytes + 1));
  for_each_part(std::ssize(pieces), threads, [&](std::int64_t piece) {
    std::vector<std::uint64_t> ids;
    for (LineScanner lines = scanner.part(piece, std::ssize(pieces)); lines.next_line();) {
      read_line(lines, ids);
    }
    ids.shrink_to_fit();
    pieces[piece] = std::move(ids);
  });
  return pieces;
}

Graph assemble_graph(SortedIds vertices, IdPieces edges, bool add_reverses, int threads) {
  std::vector<std::size_t> starts{0};
  for (const auto& piece : edges) {
    starts.push_back(starts.back() + (add_reverses ? piece.size() : piece.size() / 2));
  }
  std::vector<std::uint64_t> keys(starts.back());
  for_each_part(std::ssize(edges), threads, [&](std::int64_t piece) {
    const std::vector<std::uint64_t> ids = std::move(edges[piece]);
    std::size_t next = starts[piece];
    for (std::size_t at = 0; at < ids.size(); at += 2) {
      const int from = vertices.find(ids[at]);
      const int to = vertices.find(ids[at + 1]);
      keys[next++] = key_of(from, to);
      if (add_reverses) keys[next++] = key_of(to, from);
    }
  });
  return {std::move(vertices).release(), ends_of(std::move(keys), threads)};
}

Graph read_graph(const std::filesystem::path& path, const GraphOptions& options) {
  const TextFile text =
      decode_text(open_unpacked(path), "", "convert it to an edge list or Matrix Market");
  if (LineScanner scanner(text, "%#"); find_banner(scanner)) {
    return read_matrix_market(scanner, options);
  }
  // Its line of sizes would pass for an edge.
  if (extension_of(path) == ".mtx") {
    text.file.fail(1,
                   "this .mtx file has no banner; start it with a line such as \"%%MatrixMarket "
                   "matrix coordinate pattern general\", or rename it if it is an edge list");
  }
  return read_edge_list(text, options);
}

Graph rmat_graph(int scale, int edges_per_vertex, std::uint64_t seed, int threads) {
  if (scale < 1 || scale > most_scale) {
    throw InputError(fmt::format("an R-MAT scale is from 1 to {}, not {}", most_scale, scale));
  }
  if (edges_per_vertex < 1 || edges_per_vertex > most_edges_per_vertex) {
    throw InputError(fmt::format("an R-MAT graph has from 1 to {} edges a vertex, not {}",
                                 most_edges_per_vertex, edges_per_vertex));
  }
  const std::int64_t count = std::int64_t{edges_per_vertex} << scale;
  std::vector<std::uint64_t> keys(count);
  const std::int64_t parts = std::max(threads, 1);
  for_each_part(parts, threads, [&](std::int64_t part) {
    const RmatEdges edges(scale, seed);
    const std::int64_t end = count * (part + 1) / parts;
    for (std::int64_t edge = count * part / parts; edge < end; ++edge) keys[edge] = edges.key(edge);
  });
  Graph graph{std::vector<std::uint64_t>(std::size_t{1} << scale),
              ends_of(std::move(keys), threads)};
  std::iota(graph.ids.begin(), graph.ids.end(), std::uint64_t{0});
  return graph;
}

void write_ranks(const std::filesystem::path& path, const Graph& graph,
                 std::span<const double> ranks) {
  if (ranks.size() != graph.ids.size()) {
    throw Error(fmt::format("{}: there are {} ranks for {} vertices", path.string(), ranks.size(),
                            graph.ids.size()));
  }
  AtomicFile file(path);
  std::string text = "vertex,rank\n";
  for (std::size_t vertex = 0; vertex < ranks.size(); ++vertex) {
    fmt::format_to(std::back_inserter(text), "{},{}\n", graph.ids[vertex], ranks[vertex]);
    if (text.size() >= bytes_a_write) {
      file.write(text);
      text.clear();
    }
  }
  file.write(text);
  file.commit();
}

}  // namespace scfree::io
