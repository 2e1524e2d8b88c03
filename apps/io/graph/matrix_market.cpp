#include <charconv>
#include <cmath>
#include <mutex>
#include <string>
#include <utility>

#include "io/graph/edge_weights.hpp"
#include "io/graph/graph_formats.hpp"
#include "io/text/cell.hpp"

namespace scfree::io {
namespace {

struct Banner {
  int values_an_entry = 0;
  bool is_mirrored = false;
  bool is_skew = false;

  /// Complex values are no weights, and nor are those whose mirror images are their negatives.
  bool could_have_weights() const { return values_an_entry == 1 && !is_skew; }
};

struct MatrixSize {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
};

Banner read_banner(LineScanner& scanner) {
  const std::string object = lower_case(scanner.word("\"matrix\""));
  if (object != "matrix") scanner.fail("a graph is a matrix, not a {}; correct it", quote(object));
  const std::string format = lower_case(scanner.word("\"coordinate\""));
  if (format == "array") {
    scanner.fail("the dense array format is not supported; save the matrix as a sparse one");
  }
  if (format != "coordinate") scanner.fail("unknown format {}; use coordinate", quote(format));

  const std::string field = lower_case(scanner.word("the field"));
  const bool has_one_value = field == "real" || field == "double" || field.ends_with("integer");
  if (!has_one_value && field != "pattern" && field != "complex") {
    scanner.fail("unknown field {}; use pattern, real, integer or complex", quote(field));
  }
  const std::string symmetry = lower_case(scanner.word("the symmetry"));
  const bool is_mirrored =
      symmetry == "symmetric" || symmetry == "skew-symmetric" || symmetry == "hermitian";
  if (!is_mirrored && symmetry != "general") {
    scanner.fail("unknown symmetry {}; use general, symmetric, skew-symmetric or hermitian",
                 quote(symmetry));
  }
  return {field == "complex" ? 2 : has_one_value, is_mirrored, symmetry == "skew-symmetric"};
}

MatrixSize read_matrix_size(LineScanner& scanner, bool is_bipartite) {
  scanner.need_line("the matrix's size");
  MatrixSize size;
  size.rows = scanner.integer("the number of rows", 1, max_items);
  size.columns = scanner.integer("the number of columns", 1, max_items);
  if (size.rows != size.columns && !is_bipartite) {
    scanner.fail(
        "this {} x {} matrix is not square; pass --bipartite if its rows and its columns are two "
        "kinds of vertex",
        size.rows, size.columns);
  }
  size.entries = scanner.count("entries", 2);
  const std::int64_t vertices = size.rows + (is_bipartite ? size.columns : 0);
  if (vertices - 2 * size.entries > max_unnamed_vertices) {
    scanner.fail(
        "{} entries leave more than {} of these {} vertices with no edge; correct the size, or "
        "save the graph as an edge list",
        size.entries, max_unnamed_vertices, vertices);
  }
  return size;
}

/// Checks the entry's values, where a missing one shows that the line is cut short. Adds to `range`
/// one that could be a weight.
void pass_values(LineScanner& line, const Banner& banner, bool needs_range, ValueRange& range) {
  if (!needs_range) {
    for (int value = 0; value < banner.values_an_entry; ++value) line.skip_number("a value");
    return;
  }
  const std::string_view word = line.word("a value");
  range.add(line.to_number(word, "a value (unless you pass --unweighted)"));
}

/// `values` get their range if no flag says whether they are weights.
EdgePieces read_entries(const LineScanner& scanner, const Banner& banner, const MatrixSize& size,
                        const GraphOptions& options, ValueRange& values) {
  const bool needs_range = !options.weighted && banner.could_have_weights();
  std::mutex values_mutex;
  return read_pieces(scanner, options.threads, [&](LineScanner& line, EdgeRows& edges) {
    ValueRange range;
    while (line.next_line()) {
      const std::int64_t row = line.integer("a row", 1, size.rows);
      edges.add(row, line.integer("a column", 1, size.columns));
      if (options.weighted != true) {
        pass_values(line, banner, needs_range, range);
      } else if (banner.values_an_entry == 0) {
        edges.weights.push_back(1);
      } else {
        edges.weights.push_back(checked_weight(line.number("a weight"), line));
      }
      if (!options.weighted) line.end_line("the entry (unless you pass --unweighted)");
    }
    const std::scoped_lock lock(values_mutex);
    values.least = std::min(values.least, range.least);
    values.greatest = std::max(values.greatest, range.greatest);
  });
}

void check_matrix_options(const LineScanner& scanner, const Banner& banner,
                          const GraphOptions& options) {
  const char* const flag = !options.vertices.empty()  ? "--vertices"
                           : !options.columns.empty() ? "--columns"
                           : options.format           ? "--format"
                           : options.names            ? "--names"
                                                      : nullptr;
  if (flag != nullptr) {
    scanner.fail("a Matrix Market file gives its own vertices and layout; leave out {}", flag);
  }
  if (options.weighted == true && banner.values_an_entry > 0 && !banner.could_have_weights()) {
    scanner.fail(
        "the values of a complex or skew-symmetric matrix cannot be weights; pass --unweighted");
  }
  if (options.bipartite && banner.is_mirrored) {
    scanner.fail(
        "a symmetric matrix has the same vertices as rows and as columns; leave out --bipartite");
  }
}

}  // namespace

Graph read_matrix_market(LineScanner& scanner, const GraphOptions& options) {
  const Banner banner = read_banner(scanner);
  check_matrix_options(scanner, banner, options);
  const MatrixSize size = read_matrix_size(scanner, options.bipartite);
  ValueRange values;
  EdgePieces edges = read_entries(scanner, banner, size, options, values);
  if (const std::int64_t found = count_rows(edges); found != size.entries) {
    scanner.fail("this promises {} entries, but {} follow; {}", size.entries, found,
                 found < size.entries ? "check that the file is complete" : "correct it");
  }
  std::vector<std::string> notes;
  if (!options.weighted && banner.values_an_entry > 0) {
    check_unused_values(banner.could_have_weights() ? std::optional(values) : std::nullopt,
                        scanner.file(), notes);
  }

  const Assembly assembly{
      .file = scanner.file(),
      .is_undirected = !options.directed.value_or(!banner.is_mirrored && !options.bipartite),
      .has_all_vertices = true,
      .threads = options.threads};
  Graph graph =
      options.bipartite
          ? assemble_bipartite(std::move(edges),
                               {ids_from_one(size.rows), ids_from_one(size.columns)}, {}, assembly)
          : assemble_graph(std::move(edges), ids_from_one(size.rows), {}, assembly);
  graph.notes = std::move(notes);
  if (!options.weighted) note_repeats(graph, size.entries, scanner.file());
  return graph;
}

}  // namespace scfree::io
