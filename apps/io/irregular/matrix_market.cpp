#include <numeric>
#include <string>
#include <utility>

#include "io/irregular/graph_formats.hpp"

namespace scfree::io {
namespace {

/// A vertex with no entry costs memory but no text, so the size of the file cannot bound these.
constexpr std::int64_t most_unnamed_vertices = std::int64_t{1} << 24;

struct Banner {
  int values_an_entry = 0;
  bool is_mirrored = false;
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
  return {field == "complex" ? 2 : has_one_value, is_mirrored};
}

}  // namespace

Graph read_matrix_market(LineScanner& scanner, const GraphOptions& options) {
  if (!options.vertices.empty()) {
    scanner.fail("a Matrix Market file gives its own vertices; leave out --vertices");
  }
  const Banner banner = read_banner(scanner);
  scanner.need_line("the matrix's size");
  const std::int64_t rows = scanner.integer("the number of rows", 1, most_items);
  const std::int64_t columns = scanner.integer("the number of columns", 1);
  if (rows != columns) {
    scanner.fail(
        "this {} x {} matrix is not square; a graph has a row and a column for each vertex", rows,
        columns);
  }
  const std::int64_t promised = scanner.count("entries", 2);
  if (rows - 2 * promised > most_unnamed_vertices) {
    scanner.fail(
        "{} entries leave more than {} of these {} vertices with no edge; correct the size, or "
        "save the graph as an edge list",
        promised, most_unnamed_vertices, rows);
  }

  IdPieces edges = read_pieces(scanner, options.threads,
                               [&](LineScanner& line, std::vector<std::uint64_t>& ids) {
                                 ids.push_back(line.integer("a row", 1, rows));
                                 ids.push_back(line.integer("a column", 1, rows));
                                 // Values are not needed, but a missing one shows that the line is
                                 // cut short.
                                 for (int value = 0; value < banner.values_an_entry; ++value)
                                   line.skip_number("a value");
                               });
  std::int64_t found = 0;
  for (const auto& piece : edges) found += std::ssize(piece) / 2;
  if (found != promised) {
    scanner.fail("this promises {} entries, but {} follow; {}", promised, found,
                 found < promised ? "check that the file is complete" : "correct it");
  }

  std::vector<std::uint64_t> ids(rows);
  std::iota(ids.begin(), ids.end(), std::uint64_t{1});
  return assemble_graph(SortedIds(std::move(ids)), std::move(edges),
                        banner.is_mirrored || options.undirected, options.threads);
}

}  // namespace scfree::io
