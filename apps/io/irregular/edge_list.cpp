#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "io/cell.hpp"
#include "io/compression.hpp"
#include "io/irregular/edge_columns.hpp"
#include "io/irregular/for_each_part.hpp"
#include "io/irregular/graph_formats.hpp"

namespace scfree::io {
namespace {

constexpr std::string_view edge_comment_marks = "#%";

using Edge = std::array<std::uint64_t, 2>;

/// What follows the first field: a comma, a semicolon, or ' ' for blanks. Holding the rest of the
/// line to it keeps "1,234;5" from passing for an edge from 1 to 234.
char separator_of(std::string_view line) {
  std::size_t at = 0;
  while (at < line.size() && !is_blank(line[at]) && !is_punctuation(line[at])) ++at;
  while (at < line.size() && is_blank(line[at])) ++at;
  return at < line.size() && is_punctuation(line[at]) ? line[at] : ' ';
}

/// An id that went through an array of floats, as 7.0 or 7.000000e+00, if it kept all its digits.
std::optional<std::uint64_t> id_of_float(std::string_view field) {
  const CellKind kind = classify(field);
  if (kind != CellKind::decimal_point && kind != CellKind::whole) return std::nullopt;
  const double value = parse_number<double>(field);
  const std::string_view mantissa = field.substr(0, field.find_first_of("eEdD"));
  const auto digits = std::count_if(mantissa.begin(), mantissa.end(),
                                    [](char letter) { return letter >= '0' && letter <= '9'; });
  const bool may_be_thousands = field.size() > 4 && field.substr(field.size() - 4) == ".000";
  const double limit = std::min(0x1p53, std::pow(10.0, static_cast<double>(digits)));
  if (value < 0 || value >= limit || value != std::floor(value) || may_be_thousands) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(value);
}

std::uint64_t to_id(std::string_view field, const LineScanner& scanner) {
  const char* const end = field.data() + field.size();
  std::uint64_t id = 0;
  const auto [stop, error] = std::from_chars(field.data(), end, id);
  if (error == std::errc() && stop == end) return id;
  if (const std::optional<std::uint64_t> exact = id_of_float(field)) return *exact;
  if (field.empty()) {
    scanner.fail("a vertex id is missing from {}; complete the line", quote(trim(scanner.line())));
  }
  const CellKind kind = classify(field);
  scanner.fail("{} is {}; write ids in digits, from 0 to 2^64 - 1{}", quote(field),
               is_number(kind) && field.starts_with('-') ? "negative" : "not a vertex id",
               kind == CellKind::word ? " (if this line is a title, start it with #)" : "");
}

SortedIds sort_ids(std::vector<std::uint64_t> ids, const InputFile& file, int threads) {
  sort_distinct(ids, threads);
  if (ids.empty()) file.fail("the file names no vertices; check that it is complete");
  if (std::ssize(ids) > most_items) {
    file.fail(fmt::format("{} vertices are too many; the most is {}", ids.size(), most_items));
  }
  ids.shrink_to_fit();
  return SortedIds(std::move(ids));
}

/// Each id of `pieces`, once or more.
std::vector<std::uint64_t> gather_ids(const IdPieces& pieces, int threads) {
  std::uint64_t lowest = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t highest = 0;
  std::size_t count = 0;
  for (const auto& piece : pieces) {
    count += piece.size();
    for (const std::uint64_t id : piece) {
      lowest = std::min(lowest, id);
      highest = std::max(highest, id);
    }
  }
  std::vector<std::uint64_t> ids;
  if (count == 0 || (highest - lowest) / 64 > count / 8) {
    ids.reserve(count);
    for (const auto& piece : pieces) ids.insert(ids.end(), piece.begin(), piece.end());
    return ids;
  }

  // A bit for each id in the range is far smaller than a copy, and comes out sorted.
  std::vector<std::atomic<std::uint64_t>> seen((highest - lowest) / 64 + 1);
  for_each_part(std::ssize(pieces), threads, [&](std::int64_t piece) {
    for (const std::uint64_t id : pieces[piece]) {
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

std::uint64_t id_in_column(const LineScanner& line, const EdgeColumns& columns, int column) {
  std::string_view rest = line.rest();
  while (!rest.empty() && is_punctuation(rest.back())) rest.remove_suffix(1);
  const char separator = columns.separator ? *columns.separator : separator_of(rest);
  for (; column > 0; --column) take_field(rest, separator);
  return to_id(take_field(rest, separator), line);
}

/// The usual line, read in one pass: two ids in plain digits, with one separator after each.
std::optional<Edge> plain_edge(std::string_view line) {
  const char* const end = line.data() + line.size();
  Edge edge{};
  const auto [separator, first_error] = std::from_chars(line.data(), end, edge[0]);
  if (first_error != std::errc() || separator == end) return std::nullopt;
  if (!is_blank(*separator) && !is_punctuation(*separator)) return std::nullopt;
  const auto [stop, second_error] = std::from_chars(separator + 1, end, edge[1]);
  if (second_error != std::errc() || (stop != end && *stop != *separator)) return std::nullopt;
  return edge;
}

/// Nothing for an empty row.
std::optional<Edge> edge_of(const LineScanner& line, const EdgeColumns& columns) {
  if (columns.from == 0 && columns.to == 1) {
    if (const std::optional<Edge> edge = plain_edge(line.rest())) return edge;
  }
  if (is_empty_row(line.rest())) return std::nullopt;
  return Edge{id_in_column(line, columns, columns.from), id_in_column(line, columns, columns.to)};
}

/// Whether the first lines look like each vertex followed by its neighbours.
bool looks_like_adjacency(LineScanner lines) {
  std::set<int> lengths;
  for (int line = 0; line < 1000 && lines.next_line(); ++line) {
    if (lines.rest().find_first_not_of("0123456789 \t") != std::string_view::npos) return false;
    lengths.insert(count_words(lines.rest()));
  }
  return lengths.size() > 1 && *lengths.rbegin() > 3;
}

SortedIds read_vertices(const GraphOptions& options, std::vector<std::string>& notes) {
  const TextFile text =
      decode_text(open_unpacked(options.vertices), "", "list one vertex id a line");
  LineScanner scanner(text, edge_comment_marks);
  const EdgeColumns columns = read_list_header(scanner, notes);
  const IdPieces pieces = read_pieces(scanner, options.threads,
                                      [&](LineScanner& line, std::vector<std::uint64_t>& ids) {
                                        if (is_empty_row(line.rest())) return;
                                        ids.push_back(id_in_column(line, columns, columns.from));
                                      });
  return sort_ids(gather_ids(pieces, options.threads), text.file, options.threads);
}

}  // namespace

Graph read_edge_list(const TextFile& text, const GraphOptions& options) {
  const bool has_list = !options.vertices.empty();
  std::vector<std::string> notes;
  SortedIds vertices = has_list ? read_vertices(options, notes) : SortedIds();
  LineScanner scanner(text, edge_comment_marks);
  const EdgeColumns columns = read_list_header(scanner, notes);
  if (!columns.guess.empty()) notes.push_back(columns.guess);
  if (looks_like_adjacency(scanner.ahead())) {
    notes.emplace_back(
        "the lines differ in length, as in an adjacency list; only the first two ids of each are "
        "read, as one edge");
  }

  IdPieces edges = read_pieces(
      scanner, options.threads, [&](LineScanner& line, std::vector<std::uint64_t>& ids) {
        const std::optional<Edge> edge = edge_of(line, columns);
        if (!edge) return;
        for (const std::uint64_t id : *edge) {
          ids.push_back(id);
          if (has_list && vertices.find(id) < 0) {
            line.fail("vertex {} is not in {}; add it there, or remove this edge", id,
                      options.vertices.string());
          }
        }
      });
  if (!has_list)
    vertices = sort_ids(gather_ids(edges, options.threads), text.file, options.threads);
  Graph graph =
      assemble_graph(std::move(vertices), std::move(edges), options.undirected, options.threads);
  graph.notes = std::move(notes);
  return graph;
}

}  // namespace scfree::io
