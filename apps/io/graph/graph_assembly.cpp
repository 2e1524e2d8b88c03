#include "io/graph/graph_assembly.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "io/table/table_messages.hpp"

#include <scfree/detail/parallel_for.hpp>

namespace scfree::io {
namespace {

constexpr std::int64_t piece_bytes = std::int64_t{4} << 20;

/// The key of each edge, followed by that of its reverse if `is_undirected`. Frees the ends.
std::vector<std::uint64_t> take_keys(EdgePieces& edges, const SortedIds& sources,
                                     const SortedIds& targets, int first_target, bool is_undirected,
                                     int threads) {
  std::vector<std::size_t> starts{0};
  for (const EdgeRows& piece : edges) {
    starts.push_back(starts.back() + piece.ends.size() / (is_undirected ? 1 : 2));
  }
  std::vector<std::uint64_t> keys(starts.back());
  scfree::detail::parallel_for(std::ssize(edges), 1, threads, [&](Range one) {
    const Index piece = one.begin;
    const std::vector<std::uint64_t> ids = std::move(edges[piece].ends);
    std::size_t next = starts[piece];
    for (std::size_t at = 0; at < ids.size(); at += 2) {
      const int from = sources.find(ids[at]);
      const int to = first_target + targets.find(ids[at + 1]);
      keys[next++] = key_of(from, to);
      if (is_undirected) keys[next++] = key_of(to, from);
    }
  });
  return keys;
}

/// Adds up the weights of each of the graph's edges in the file's order, whatever its pieces are.
void add_weights(Graph& graph, const std::vector<std::uint64_t>& distinct,
                 const std::vector<std::uint64_t>& keys, const EdgePieces& edges,
                 bool is_undirected, const InputFile& file) {
  std::vector<std::int64_t> starts(graph.vertex_count() + 1);
  for (const std::uint64_t key : distinct) ++starts[from_of(key) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  graph.weights.resize(distinct.size());
  const auto add = [&](std::uint64_t key, double weight) {
    const auto found = std::lower_bound(distinct.begin() + starts[from_of(key)],
                                        distinct.begin() + starts[from_of(key) + 1], key);
    if (std::isfinite(graph.weights[found - distinct.begin()] += weight)) return;
    file.fail(fmt::format("the weights from {} to {} add up to more than 1.8e308; scale them down",
                          quote(graph.label(from_of(key))), quote(graph.label(to_of(key)))));
  };
  const std::uint64_t* key = keys.data();
  for (const EdgeRows& piece : edges) {
    for (const double weight : piece.weights) {
      add(key[0], weight);
      if (is_undirected && key[1] != key[0]) add(key[1], weight);
      key += is_undirected ? 2 : 1;
    }
  }
}

/// Gives edges to a graph that has its vertices.
void add_edges(Graph& graph, std::vector<std::uint64_t> keys, const EdgePieces& edges,
               const Assembly& assembly) {
  if (std::ranges::all_of(edges, [](const EdgeRows& piece) { return piece.weights.empty(); })) {
    graph.ends = ends_of(std::move(keys), assembly.threads);
    return;
  }
  std::vector<std::uint64_t> distinct = keys;
  sort_distinct(distinct, assembly.threads);
  add_weights(graph, distinct, keys, edges, assembly.is_undirected, assembly.file);
  keys = std::vector<std::uint64_t>();
  graph.ends = ends_of(std::move(distinct), assembly.threads);
}

void check_vertex_count(std::int64_t count, const InputFile& file) {
  if (count == 0) file.fail("the file names no vertices; check that it is complete");
  if (count > max_items) {
    file.fail(fmt::format("{} vertices are too many; the most is {}", count, max_items));
  }
}

/// Each end of `pieces`, once or more.
std::vector<std::uint64_t> gather_ends(const EdgePieces& pieces, int threads) {
  std::uint64_t lowest = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t highest = 0;
  std::size_t count = 0;
  for (const EdgeRows& piece : pieces) {
    count += piece.ends.size();
    for (const std::uint64_t id : piece.ends) {
      lowest = std::min(lowest, id);
      highest = std::max(highest, id);
    }
  }
  std::vector<std::uint64_t> ids;
  if (count == 0 || (highest - lowest) / 64 > count / 8) {
    ids.reserve(count);
    for (const EdgeRows& piece : pieces)
      ids.insert(ids.end(), piece.ends.begin(), piece.ends.end());
    return ids;
  }

  // A bit for each id in the range is far smaller than a copy, and comes out sorted.
  std::vector<std::atomic<std::uint64_t>> seen((highest - lowest) / 64 + 1);
  scfree::detail::parallel_for(std::ssize(pieces), 1, threads, [&](Range one) {
    const Index piece = one.begin;
    for (const std::uint64_t id : pieces[piece].ends) {
      std::atomic<std::uint64_t>& bits = seen[(id - lowest) / 64];
      const std::uint64_t bit = std::uint64_t{1} << (id - lowest) % 64;
      if ((bits.load(std::memory_order_relaxed) & bit) == 0) bits |= bit;
    }
  });
  for (std::size_t word = 0; word < seen.size(); ++word) {
    for (std::uint64_t bits = seen[word]; bits != 0; bits &= bits - 1) {
      ids.push_back(lowest + 64 * word + std::countr_zero(bits));
    }
  }
  return ids;
}

SortedIds sort_vertices(std::vector<std::uint64_t> ids, const Assembly& assembly) {
  sort_distinct(ids, assembly.threads);
  check_vertex_count(std::ssize(ids), assembly.file);
  ids.shrink_to_fit();
  return SortedIds(std::move(ids));
}

}  // namespace

EdgePieces read_pieces(const LineScanner& scanner, int threads, const PieceReader& read) {
  EdgePieces pieces(std::max<std::int64_t>(threads, scanner.bytes_left() / piece_bytes + 1));
  scfree::detail::parallel_for(std::ssize(pieces), 1, threads, [&](Range one) {
    const Index piece = one.begin;
    LineScanner lines = scanner.part(piece, std::ssize(pieces));
    EdgeRows rows;
    read(lines, rows);
    rows.ends.shrink_to_fit();
    rows.weights.shrink_to_fit();
    pieces[piece] = std::move(rows);
  });
  return pieces;
}

std::int64_t count_rows(const EdgePieces& edges) {
  std::int64_t rows = 0;
  for (const EdgeRows& piece : edges) rows += piece.rows;
  return rows;
}

std::vector<std::uint64_t> ids_from_one(std::int64_t count) {
  std::vector<std::uint64_t> ids(count);
  std::iota(ids.begin(), ids.end(), std::uint64_t{1});
  return ids;
}

std::vector<int> ends_of(std::vector<std::uint64_t> keys, int threads) {
  sort_distinct(keys, threads);
  std::vector<int> ends(2 * keys.size());
  for (std::size_t edge = 0; edge < keys.size(); ++edge) {
    ends[2 * edge] = from_of(keys[edge]);
    ends[2 * edge + 1] = to_of(keys[edge]);
  }
  return ends;
}

Graph assemble_graph(EdgePieces edges, std::vector<std::uint64_t> ids,
                     std::vector<std::string> names, const Assembly& assembly) {
  if (!assembly.has_all_vertices) {
    const std::vector<std::uint64_t> others =
        std::exchange(ids, gather_ends(edges, assembly.threads));
    ids.insert(ids.end(), others.begin(), others.end());
  }
  SortedIds vertices = sort_vertices(std::move(ids), assembly);
  std::vector<std::uint64_t> keys =
      take_keys(edges, vertices, vertices, 0, assembly.is_undirected, assembly.threads);
  Graph graph{.names = std::move(names)};
  if (graph.names.empty()) graph.ids = std::move(vertices).release();
  add_edges(graph, std::move(keys), edges, assembly);
  return graph;
}

Graph assemble_bipartite(EdgePieces edges, std::array<std::vector<std::uint64_t>, 2> sides,
                         const std::vector<std::string>& names, const Assembly& assembly) {
  for (const EdgeRows& piece : edges) {
    for (std::size_t at = 0; at < piece.ends.size(); ++at) sides[at % 2].push_back(piece.ends[at]);
  }
  Graph graph;
  const auto add_side = [&](std::vector<std::uint64_t>& ids, std::string_view side) {
    sort_distinct(ids, assembly.threads);
    check_vertex_count(graph.vertex_count() + std::ssize(ids), assembly.file);
    for (const std::uint64_t id : ids) {
      graph.names.push_back(
          fmt::format("{}:{}", side, names.empty() ? std::to_string(id) : names[id]));
    }
    return SortedIds(std::move(ids));
  };
  const SortedIds left = add_side(sides[0], "left");
  const auto first_right = static_cast<int>(graph.vertex_count());
  const SortedIds right = add_side(sides[1], "right");
  add_edges(graph,
            take_keys(edges, left, right, first_right, assembly.is_undirected, assembly.threads),
            edges, assembly);
  return graph;
}

void note_repeats(Graph& graph, std::int64_t rows, const InputFile& file) {
  if (!graph.weights.empty() || rows <= graph.edge_count()) return;
  graph.notes.push_back(file.message(fmt::format(
      "{} give {}, as a repeated edge counts once; pass --weighted to add up the repeats, or "
      "--unweighted",
      count_of(rows, "row"), count_of(graph.edge_count(), "edge"))));
}

}  // namespace scfree::io
