// A graph from delimited text: its top, its rows, and then what they must agree with.
#include <algorithm>
#include <optional>
#include <utility>

#include "io/file/compression.hpp"
#include "io/graph/edge_list_checks.hpp"
#include "io/graph/graph_formats.hpp"
#include "io/table/table_messages.hpp"

namespace scfree::io {
namespace {

/// A row of an adjacency list has no look that tells it from a header, and a matrix's shape does.
TextOptions top_options(const GraphOptions& options) {
  TextOptions text = options.text;
  if (options.format == ListFormat::adjacency_list)
    text.has_header = text.has_header.value_or(false);
  if (options.format == ListFormat::adjacency_matrix) text.has_header = false;
  return text;
}

class ListGraphReader {
 public:
  ListGraphReader(const LineScanner& scanner, const GraphOptions& options)
      : options_(options),
        top_(read_list_layout(scanner, ListOf::edges, top_options(options))),
        claims_(read_claims(top_.comments)),
        is_bipartite_(options.bipartite || claims_.is_bipartite) {
    check_is_edge_list(top_, claims_, options);
    if (options.vertices.empty()) return;
    if (is_bipartite_)
      file().fail("one list cannot give both sides of a bipartite graph; leave out --vertices");
    vertex_text_ = decode_text(open_unpacked(options.vertices), options.text.encoding,
                               "list one vertex a line");
  }

  Graph read(VertexKeys keys) const {
    std::vector<std::string> notes;
    std::optional<VertexList> list;
    if (vertex_text_) {
      list.emplace(read_vertex_list(*vertex_text_, top_.dialect.separator, keys, options_, notes));
      note_titles(list->top, notes);
    }
    note_titles(top_, notes);
    EdgePieces edges = read_rows(keys, notes);
    keys.check_names_are_meant();
    if (list) check_first_vertex(*list, keys, edges, options_);
    const std::int64_t rows = count_rows(edges);
    if (rows < claims_.rows)
      fail_claim(fmt::format("{} edges, but {} follow; check that the file is complete",
                             *claims_.rows, rows));

    if (list) edges.front().other_vertices = std::move(list->keys);
    std::vector<std::string> names = std::move(keys).sort_names(edges);
    if (!options_.names) note_similar_names(names, file(), notes);
    Graph graph = assemble(std::move(edges), std::move(names), list.has_value());
    if (!list && claims_.vertices && graph.vertex_count() < claims_.vertices->front()) {
      fail_claim(fmt::format("{} vertices, but the edges have {}; list them all with --vertices",
                             claims_.vertices->front(), graph.vertex_count()));
    }
    graph.notes = std::move(notes);
    if (!options_.weighted) note_repeats(graph, rows, file());
    return graph;
  }

 private:
  const InputFile& file() const { return top_.file(); }

  static void note_titles(const ListLayout& top, std::vector<std::string>& notes) {
    if (top.titles == 0) return;
    notes.push_back(top.file().message("skipped " + count_of(top.titles, "title line")));
  }

  [[noreturn]] void fail_claim(std::string_view claim) const {
    file().fail(fmt::format("its comments promise {}, or correct the comment", claim));
  }

  EdgePieces read_rows(VertexKeys& keys, std::vector<std::string>& notes) const {
    if (options_.format == ListFormat::adjacency_list)
      return read_adjacency_list(top_, keys, options_);
    if (options_.format == ListFormat::adjacency_matrix) {
      return read_adjacency_matrix(top_, keys, options_, notes);
    }
    const EdgeColumns columns = choose_columns(top_, claims_, options_, notes);
    if (columns.weighing == Weighing::repeats && !claims_.has_repeats) {
      notes.push_back(
          file().message("no column holds weights, so an edge weighs as many as its rows"));
    }
    EdgePieces edges = read_edge_list(top_, columns, keys, options_);
    check_first_rows(top_, columns, keys, edges, options_, notes);
    return edges;
  }

  /// The vertices of a side that KONECT's sizes give, with or without edges.
  std::vector<std::uint64_t> claimed_ids(int side, const EdgePieces& edges) const {
    if (!claims_.is_konect || !claims_.vertices) return {};
    const std::int64_t count = (*claims_.vertices)[side];
    if (count - 2 * count_rows(edges) > max_unnamed_vertices) {
      fail_claim(fmt::format(
          "{} vertices, of which more than {} have no edge; check that the file is complete", count,
          max_unnamed_vertices));
    }
    for (const EdgeRows& piece : edges) {
      for (std::size_t at = side; at < piece.ends.size(); at += is_bipartite_ ? 2 : 1) {
        // Ids that do not count from 1 leave the others unknown.
        if (piece.ends[at] - 1 >= static_cast<std::uint64_t>(count)) return {};
      }
    }
    return ids_from_one(count);
  }

  Graph assemble(EdgePieces edges, std::vector<std::string> names, bool has_list) const {
    const bool has_claims = names.empty() && !has_list;
    const auto claimed = [&](int side) {
      return has_claims ? claimed_ids(side, edges) : std::vector<std::uint64_t>();
    };
    std::vector<std::uint64_t> ids = claimed(0);
    const Assembly assembly{
        .file = file(),
        .is_undirected = !options_.directed.value_or(!claims_.is_undirected && !is_bipartite_),
        .has_all_vertices = has_list || !ids.empty(),
        .threads = options_.threads};
    for (const EdgeRows& piece : edges) {
      ids.insert(ids.end(), piece.other_vertices.begin(), piece.other_vertices.end());
    }
    if (!is_bipartite_)
      return assemble_graph(std::move(edges), std::move(ids), std::move(names), assembly);
    std::array sides{std::move(ids), claimed(1)};
    return assemble_bipartite(std::move(edges), std::move(sides), names, assembly);
  }

  const GraphOptions& options_;
  ListLayout top_;
  GraphMetadata claims_;
  bool is_bipartite_;
  std::optional<TextFile> vertex_text_;
};

}  // namespace

Graph read_list_graph(const LineScanner& scanner, const GraphOptions& options) {
  const ListGraphReader reader(scanner, options);
  if (options.names) return reader.read(VertexKeys::names(true));
  try {
    return reader.read(VertexKeys::ids());
  } catch (const FoundName&) {
    return reader.read(VertexKeys::names(false));
  }
}

}  // namespace scfree::io
