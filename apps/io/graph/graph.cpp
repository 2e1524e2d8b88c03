#include "io/graph/graph.hpp"

#include <algorithm>
#include <iterator>
#include <string>

#include <scfree/error.hpp>

#include "io/file/atomic_file.hpp"
#include "io/file/compression.hpp"
#include "io/file/extension.hpp"
#include "io/graph/graph_formats.hpp"
#include "io/text/cell.hpp"
#include "io/text/escaping.hpp"

namespace scfree::io {
namespace {

constexpr std::size_t bytes_a_write = std::size_t{64} * 1024;

/// Moves to the banner of a Matrix Market file, if one is among the comments and titles at the top.
/// To miss a banner is to read the line of sizes as an edge, so a damaged one is an error.
bool find_banner(LineScanner& scanner) {
  constexpr std::string_view name = "matrixmarket";
  for (int titles = 0; titles <= max_title_lines && scanner.next_raw_line();) {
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

/// ".mtx" of both "a.mtx" and "a.mtx.gz".
std::string unpacked_extension(const std::filesystem::path& path) {
  const std::string last = extension_of(path);
  return last == ".gz" || last == ".zst" ? extension_of(path.stem()) : last;
}

}  // namespace

Graph read_graph(const std::filesystem::path& path, const GraphOptions& options) {
  TextFile text = decode_text(open_unpacked(path), options.text.encoding,
                              "convert it to an edge list or Matrix Market");
  cut_footer(text, options.text.footer_lines.value_or(0));
  LineScanner lines(text);
  for (int line = 0; line < options.text.skipped_lines && lines.next_raw_line();) ++line;
  if (LineScanner scanner = lines.ahead("%#"); find_banner(scanner)) {
    return read_matrix_market(scanner, options);
  }
  // Its line of sizes would pass for an edge.
  if (unpacked_extension(path) == ".mtx" && !options.format) {
    text.file.fail(1,
                   "this .mtx file has no banner; start it with a line such as \"%%MatrixMarket "
                   "matrix coordinate pattern general\", or pass --format edges");
  }
  return read_list_graph(lines, options);
}

void write_ranks(const std::filesystem::path& path, const Graph& graph,
                 std::span<const double> ranks) {
  if (std::ssize(ranks) != graph.vertex_count()) {
    throw Error(fmt::format("{}: there are {} ranks for {} vertices", path.string(), ranks.size(),
                            graph.vertex_count()));
  }
  AtomicFile file(path);
  std::string text = "vertex,rank\n";
  for (std::size_t vertex = 0; vertex < ranks.size(); ++vertex) {
    if (graph.names.empty()) {
      fmt::format_to(std::back_inserter(text), "{},{}\n", graph.ids[vertex], ranks[vertex]);
    } else {
      fmt::format_to(std::back_inserter(text), "{},{}\n", to_cell(graph.names[vertex]),
                     ranks[vertex]);
    }
    if (text.size() >= bytes_a_write) {
      file.write(text);
      text.clear();
    }
  }
  file.write(text);
  file.commit();
}

}  // namespace scfree::io
