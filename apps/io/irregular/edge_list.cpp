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
#include "io/irregular/for_each_part.hpp"
#include "io/irregular/graph_formats.hpp"

namespace scfree::io {
namespace {

constexpr std::string_view comment_marks = "#%";

using Edge = std::array<std::uint64_t, 2>;

/// Which fields of a line are the ends of its edge.
struct Columns {
  int from = 0;
  int to = 1;
  std::optional<char> separator;  ///< Each line shows its own, unless a header needs it fixed.
  std::string guess{};            ///< What a header left open, and how that was decided.
};

bool is_punctuation(char letter) { return letter == ',' || letter == ';'; }
bool is_quote(char letter) { return letter == '"' || letter == '\''; }

/// What follows the first field: a comma, a semicolon, or ' ' for blanks. Holding the rest of the
/// line to it keeps "1,234;5" from passing for an edge from 1 to 234.
char separator_of(std::string_view line) {
  std::size_t at = 0;
  while (at < line.size() && !is_blank(line[at]) && !is_punctuation(line[at])) ++at;
  while (at < line.size() && is_blank(line[at])) ++at;
  return at < line.size() && is_punctuation(line[at]) ? line[at] : ' ';
}

/// Removes the first field of `line`, and returns it without its quotes.
std::string_view take_field(std::string_view& line, char separator) {
  while (!line.empty() && is_blank(line.front()) && (separator != '\t' || line.front() != '\t')) {
    line.remove_prefix(1);
  }
  const bool is_quoted = !line.empty() && is_quote(line.front());
  std::size_t end = is_quoted ? std::min(line.find(line.front(), 1), line.size()) : 0;
  while (end < line.size() && (separator == ' ' ? !is_blank(line[end]) : line[end] != separator)) {
    ++end;
  }
  const std::string_view field = trim(line.substr(0, end));
  line.remove_prefix(std::min(end + 1, line.size()));
  const bool is_closed = is_quoted && field.size() > 1 && field.back() == field.front();
  return is_closed ? trim(field.substr(1, field.size() - 2)) : field;
}

/// Spreadsheets write an empty row as its separators.
bool is_empty_row(std::string_view line) {
  return std::all_of(line.begin(), line.end(), [](char letter) {
    return is_blank(letter) || is_punctuation(letter) || is_quote(letter);
  });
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
  scanner.fail(
      "{} is {}; write ids in digits, from 0 to 2^64 - 1{}", quote(field),
      is_number(kind) && field.starts_with('-') ? "negative" : "not a vertex id",
      kind == CellKind::word ? " (only one line may be a header: start titles with #)" : "");
}

/// The place of the first of `names` that is one of `choices`, perhaps followed by "id", or -1.
int find_name(const std::vector<std::string>& names,
              std::initializer_list<std::string_view> choices) {
  const auto is_spelling = [](std::string_view name, std::string_view choice) {
    constexpr std::array<std::string_view, 4> endings{"", "id", "_id", " id"};
    return name.starts_with(choice) && std::ranges::count(endings, name.substr(choice.size())) > 0;
  };
  const auto found = std::ranges::find_first_of(names, choices, is_spelling);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

/// Moves past the first line if it is a header: names, and no number.
Columns read_header(LineScanner& scanner) {
  LineScanner lines = scanner.ahead();
  int lines_to_skip = 0;
  do {
    if (!lines.next_line()) return {};
    ++lines_to_skip;
  } while (is_empty_row(lines.rest()));

  const std::size_t first_separator = lines.rest().find_first_of(",;\t");
  const char separator =
      first_separator == std::string_view::npos ? ' ' : lines.rest()[first_separator];
  std::vector<std::string> names;
  for (std::string_view rest = lines.rest(); !rest.empty();) {
    const std::string_view name = take_field(rest, separator);
    // An edge, however faulty, must not pass for a header.
    if (name.find_first_of("+-.0123456789") == 0 || looks_numeric(classify(name))) return {};
    if (!name.empty() || separator != '\t') names.push_back(lower_case(name));
  }
  const bool starts_with_tab = lines.line().starts_with('\t');
  if (lines.next_line()) {
    if (starts_with_tab && !lines.line().starts_with('\t')) names.emplace(names.begin());
    // Names of several words, as in "from node to node", say nothing of the columns.
    if (separator == ' ' && count_words(lines.rest()) != std::ssize(names)) names.clear();
  }
  while (lines_to_skip-- > 0) scanner.next_line();

  Columns columns{find_name(names, {"source", "src", "from", "node1"}),
                  find_name(names, {"target", "dst", "destination", "to", "node2"}), separator};
  if (columns.from < 0 || columns.to < 0) {
    // pandas and R write their row numbers first, under no name.
    columns.from = !names.empty() && (names.front().empty() || names.front() == "unnamed: 0");
    columns.to = columns.from + 1;
    if (std::ssize(names) > columns.to + 1) {
      columns.guess = fmt::format(
          "took the edges from the columns {} and {}; to take others, name them source and target",
          quote(names[columns.from]), quote(names[columns.to]));
    }
  }
  if (std::max(columns.from, columns.to) == 1) columns.separator.reset();
  return columns;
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

std::uint64_t id_in_column(const LineScanner& line, const Columns& columns, int column) {
  std::string_view rest = line.rest();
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
std::optional<Edge> edge_of(const LineScanner& line, const Columns& columns) {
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

SortedIds read_vertices(const GraphOptions& options) {
  const TextFile text = decode_text(InputFile(options.vertices), "list one vertex id a line");
  LineScanner scanner(text, comment_marks);
  const Columns columns = read_header(scanner);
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
  SortedIds vertices = has_list ? read_vertices(options) : SortedIds();
  LineScanner scanner(text, comment_marks);
  const Columns columns = read_header(scanner);
  std::vector<std::string> notes;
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
