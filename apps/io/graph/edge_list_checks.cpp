#include "io/graph/edge_list_checks.hpp"

#include <algorithm>
#include <set>

#include "io/file/normal_forms.hpp"
#include "io/text/cell.hpp"

namespace scfree::io {
namespace {

constexpr std::string_view header_advice = "pass --header yes or --header no";

/// The format of graphs whose files have `line` near their top, or nothing.
std::string_view foreign_graph_format(const std::string& line) {
  const auto starts = [&](std::initializer_list<std::string_view> choices) {
    return std::ranges::any_of(choices,
                               [&](std::string_view start) { return line.starts_with(start); });
  };
  if (starts({"*vertices", "*network"})) return "Pajek";
  if (starts({"<?xml", "<graphml", "<gexf"})) return "XML, such as GraphML or GEXF";
  if (line == "graph" || line == "graph [" || starts({"creator \""})) return "GML";
  if (starts({"graph ", "digraph", "strict "}) && line.find('{') != line.npos &&
      !line.ends_with("{}") && line.find("{'") == line.npos)
    return "DOT";
  if (line == "{" || line == "[" || starts({"{\"", "[{", "[["})) return "JSON";
  if (starts({"p edge ", "p sp ", "p col "}) && count_words(line) == 4) return "DIMACS";
  if (starts({"nodedef>"})) return "GDF";
  return {};
}

void check_format_is_known(const ListLayout& top) {
  LineScanner lines(top.body.text());
  for (int line = 0; line < max_title_lines && lines.next_line(); ++line) {
    const std::string_view format = foreign_graph_format(lower_case(lines.rest()));
    if (format.empty()) continue;
    lines.fail(
        "this is {}; export the graph as an edge list or Matrix Market, or if it is an edge list "
        "pass --format edges",
        format);
  }
}

bool has_rows(const ListLayout& top, std::size_t count) {
  std::size_t rows = 0;
  for (LineScanner lines = top.body.ahead(); rows <= count && lines.next_line();) {
    rows += is_comment(lines.line()) || is_empty_row(lines.line()) ? 0 : 1;
  }
  return rows == count;
}

/// pandas' names for columns that have none: 0, 1, 2 …
bool numbers_columns(const ListRow& row) {
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (row[column] != std::to_string(column)) return false;
  }
  return row.size() >= 2;
}

/// Three edges with weights are square too, but seldom have a matrix's zeros and ones.
bool has_matrix_values(std::span<const ListRow> rows) {
  bool is_binary = true;
  bool has_no_loops = true;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < rows[row].size(); ++column) {
      const double value = parse_number<double>(rows[row][column]);
      is_binary &= value == 0 || value == 1;
      has_no_loops &= row != column || value == 0;
    }
  }
  return is_binary || has_no_loops;
}

bool looks_like_matrix(const ListLayout& top) {
  const std::size_t width = top.sample.back().size();
  const auto has_numbers_from = [&](std::size_t first) {
    return std::ranges::all_of(top.sample, [&](const ListRow& row) {
      return row.size() == width &&
             std::all_of(row.begin() + first, row.end(),
                         [](const std::string& cell) { return is_number(classify(cell)); });
    });
  };
  if (width < 3 || !has_numbers_from(1)) return false;
  if (std::ranges::count(top.header, top.sample.front().front()) > 0 || !has_numbers_from(0)) {
    return has_rows(top, width - 1);
  }
  const std::span rows(top.sample);
  if (numbers_columns(rows.front()) && has_rows(top, width + 1)) {
    return width > 3 || has_matrix_values(rows.subspan(1));
  }
  return has_rows(top, width) && (width > 3 || has_matrix_values(rows));
}

/// Whether rows of ids alone differ in length.
bool looks_like_adjacency_list(const ListLayout& top) {
  const auto has_only_ids = [](const ListRow& row) {
    return std::ranges::all_of(row,
                               [](const std::string& field) { return to_id(field).has_value(); });
  };
  const auto [shortest, longest] = std::ranges::minmax_element(top.sample, {}, &ListRow::size);
  return longest->size() > std::max<std::size_t>(shortest->size(), 2) &&
         std::ranges::all_of(top.sample, has_only_ids);
}

/// Whether a name that starts a row also stands beyond the ends of one.
bool has_vertices_in_further_columns(const ListLayout& top) {
  const Fields first = sampled_column(top, 0);
  const std::set sources(first.begin(), first.end());
  return std::ranges::any_of(top.sample, [&](const ListRow& row) {
    return row.size() > 2 && std::any_of(row.begin() + 2, row.end(), [&](std::string_view field) {
             return sources.contains(field) && classify(field) == CellKind::word;
           });
  });
}

std::int64_t count_ends(const EdgePieces& edges, std::optional<std::uint64_t> key) {
  std::int64_t count = 0;
  for (const EdgeRows& piece : edges) count += key ? std::ranges::count(piece.ends, *key) : 0;
  return count;
}

class FirstRows {
 public:
  FirstRows(const ListLayout& top, const EdgeColumns& columns, const VertexKeys& keys,
            const EdgePieces& edges)
      : top_(top),
        first_(top.sample.front()),
        columns_(columns),
        keys_(keys),
        edges_(edges),
        rows_(count_rows(edges)) {}

  void check_titles() const {
    if (top_.titles == 0 || names_both_ends(top_.header)) return;
    top_.file().fail(top_.first_row_line,
                     "the lines above this one could be titles or edges; pass --skip N for the "
                     "titles, or --header no");
  }

  /// Catches an edge that passed for the header, and a header that comes again in joined files.
  void check_header() const {
    // Row names have no name above them.
    const int unnamed = columns_.from > 0 && columns_.width > top_.header.size() ? 1 : 0;
    for (const int column : {columns_.from, columns_.to}) {
      const std::string_view name = field_at(top_.header, std::max(column - unnamed, 0));
      if (is_plain_number(name) || !keys_.find(name)) continue;
      top_.file().fail(
          top_.header_line,
          fmt::format(
              "{} is both in the header and a vertex; remove any header further down, or {}",
              quote(name), header_advice));
    }
  }

  /// "New York Boston" and "ann likes bob" are no edges from their first word to their second.
  void check_words() const {
    const std::string_view third = field_at(first_, 2);
    if (top_.dialect.separator == ' ' && classify(third) == CellKind::word &&
        !third.starts_with('{')) {
      fail(
          "has more than two words; quote names that hold blanks, or pass --columns, --skip or "
          "--format adjacency-list");
    }
  }

  /// "ann,bob,a;b" has two ends at either separator.
  void check_separator() const {
    const auto has_comma = [](const ListRow& row) {
      return field_at(row, 0).find(',') != std::string::npos;
    };
    const char separator = top_.dialect.separator;
    if ((separator == ';' || separator == '|') && !top_.first_row.starts_with('"') &&
        std::ranges::all_of(top_.sample, has_comma)) {
      fail(fmt::format("could be cut at \",\" or at \"{}\"; pass --separator", separator));
    }
  }

  void check_names() const {
    const bool has_data = (is_numeral(first_[0]) && is_numeral(first_[1])) ||
                          std::any_of(first_.begin() + 2, first_.end(), is_numeral);
    if (rows_ > 1 && !has_data && !comes_again(columns_.from) && !comes_again(columns_.to)) {
      fail(fmt::format("could be a header or an edge, as no other edge has its names; {}",
                       header_advice));
    }
  }

  void check_numbered_columns(std::vector<std::string>& notes) const {
    if (rows_ < 2 || !top_.comments.empty() || !numbers_columns(first_)) return;
    if (top_.first_row.find_first_of(",;\t") == std::string::npos) return;
    const std::string doubt = fmt::format("could be pandas' header or an edge; {}", header_advice);
    if (!comes_again(0) || !comes_again(1)) fail(doubt);
    notes.push_back(top_.file().message(
        top_.first_row_line,
        fmt::format("read {} as an edge, but it {}", quote(top_.first_row), doubt)));
  }

  /// "34 78" or "34 34 78", above 78 edges.
  void check_sizes() const {
    if (rows_ < 3 || to_id(first_.back()) != rows_ - 1) return;
    const bool is_pair = first_.size() == 2 && (!comes_again(0) || !comes_again(1));
    const bool is_triple =
        first_.size() == 3 && (first_[0] == first_[1] || top_.sample.back().size() == 2);
    if (!is_pair && !is_triple) return;
    const std::uint64_t vertices =
        std::max(to_id(first_[0]), to_id(first_[first_.size() - 2])).value_or(0);
    std::uint64_t highest = 0;
    std::size_t skipped = 0;
    for (const EdgeRows& piece : edges_) {
      for (const std::uint64_t id : piece.ends) highest = ++skipped > 2 ? std::max(highest, id) : 0;
    }
    if (highest != vertices && highest + 1 != vertices) return;
    fail(fmt::format("could count the vertices and edges, or be an edge; {}", header_advice));
  }

 private:
  bool comes_again(int column) const {
    const bool is_loop = field_at(first_, columns_.from) == field_at(first_, columns_.to);
    return count_ends(edges_, keys_.find(field_at(first_, column))) > (is_loop ? 2 : 1);
  }

  [[noreturn]] void fail(std::string_view doubt) const {
    top_.file().fail(top_.first_row_line, fmt::format("{} {}", quote(trim(top_.first_row)), doubt));
  }

  const ListLayout& top_;
  const ListRow& first_;
  const EdgeColumns& columns_;
  const VertexKeys& keys_;
  const EdgePieces& edges_;
  std::int64_t rows_;
};

}  // namespace

void check_is_edge_list(const ListLayout& top, const GraphMetadata& claims,
                        const GraphOptions& options) {
  if (options.format || !options.columns.empty() || claims.is_konect || top.sample.empty()) return;
  check_format_is_known(top);
  if (names_both_ends(top.header) || weight_column(top.header) >= 0) return;
  if (looks_like_matrix(top)) {
    top.file().fail(top.first_row_line,
                    "these numbers form a square, as an adjacency matrix does; pass --format "
                    "adjacency-matrix, or --format edges if each row is an edge");
  }
  if (top.header.empty() && has_vertices_in_further_columns(top)) {
    top.file().fail(
        top.first_row_line,
        "there are vertices beyond the first two columns; pass --format adjacency-list, or "
        "--columns for the ends of the edges, and quote names that hold the separator");
  }
  if (top.header.size() < 3 && looks_like_adjacency_list(top)) {
    top.file().fail(top.first_row_line,
                    "the rows differ in length, as in an adjacency list; pass --format "
                    "adjacency-list, or --format edges if each row is one edge, with --skip for a "
                    "line of sizes");
  }
}

void check_first_rows(const ListLayout& top, const EdgeColumns& columns, const VertexKeys& keys,
                      const EdgePieces& edges, const GraphOptions& options,
                      std::vector<std::string>& notes) {
  if (top.sample.empty() || top.sample.front().size() < 2) return;
  const FirstRows first(top, columns, keys, edges);
  const bool has_header = !top.header.empty();
  if (keys.are_names()) {
    first.check_titles();
    if (!has_header && !options.format && options.columns.empty()) first.check_words();
    if (!has_header && !options.text.separator) first.check_separator();
  }
  if (options.text.has_header || top.header_is_comment) return;
  if (has_header) {
    if (keys.are_names()) first.check_header();
    return;
  }
  first.check_numbered_columns(notes);
  if (!keys.are_names() && top.comments.empty()) first.check_sizes();
  if (keys.are_names()) first.check_names();
}

void check_first_vertex(const VertexList& list, const VertexKeys& keys, const EdgePieces& edges,
                        const GraphOptions& options) {
  const ListLayout& top = list.top;
  if (!keys.are_names() || options.names || !top.header.empty() || is_numeral(top.first_row))
    return;
  if (count_ends(edges, list.keys.front()) > 0) return;
  top.file().fail(top.first_row_line,
                  fmt::format("{} could be a header, or a vertex with no edge; start a header with "
                              "\"# \", or pass --names if it is a vertex",
                              quote(trim(top.first_row))));
}

void note_similar_names(const std::vector<std::string>& names, const InputFile& file,
                        std::vector<std::string>& notes) {
  NameTable seen;
  for (const std::string& name : names) {
    std::string loose(trim(folded(name)));
    if (loose.ends_with('.')) loose.pop_back();
    if (const std::optional<std::uint32_t> other = seen.find(loose)) {
      notes.push_back(file.message(fmt::format(
          "{} and {} are two vertices; spell them alike if they are one, or pass --names",
          quote(names[*other]), quote(name))));
      return;
    }
    seen.add(std::move(loose));
  }
}

}  // namespace scfree::io
