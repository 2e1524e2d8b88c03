#include "io/graph/list_layout.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "io/text/cell.hpp"

namespace scfree::io {
namespace {

constexpr std::size_t max_sampled_lines = 1000;
constexpr std::size_t max_sampled_bytes = std::size_t{256} * 1024;

ListRow row_of(std::string_view line, ListDialect dialect) {
  Fields fields;
  split_fields(line, dialect, fields);
  return {fields.begin(), fields.end()};
}

/// An edge, however faulty, must not pass for a header.
bool is_like_number(std::string_view field) {
  return field.find_first_of("+-.0123456789") == 0 || looks_numeric(classify(field)) ||
         starts_with_spreadsheet_error(field);
}

bool has_number(const ListRow& row) { return std::ranges::any_of(row, is_like_number); }

/// Whether it has two numbers, or one among its first two fields.
bool could_be_numbered_edge(const ListRow& row) {
  const auto first = std::ranges::find_if(row, is_like_number);
  return first != row.end() &&
         (first - row.begin() < 2 || std::any_of(first + 1, row.end(), is_like_number));
}

class ListLayoutReader {
 public:
  ListLayoutReader(const LineScanner& scanner, ListOf kind, const TextOptions& options)
      : top_{scanner.ahead()}, kind_(kind), options_(options), separator_(options.separator) {
    top_.dialect.has_comments = options.has_comments.value_or(true);
  }

  ListLayout read() && {
    read_separator_line();
    read_comments();
    if (options_.skipped_lines == 0 && options_.has_header != false) top_.titles = count_titles();
    for (int title = 0; title < top_.titles; ++title) next_row(top_.body);
    const std::vector<std::string> lines = sample_lines();
    if (lines.empty()) return std::move(top_);

    const bool has_header = options_.has_header.value_or(starts_with_header(lines));
    const std::span rows = std::span(lines).subspan(has_header ? 1 : 0);
    top_.dialect.separator = separator_.value_or(usual_separator(rows));
    if (has_header) read_header(lines.front(), rows);
    for (const std::string& row : rows) top_.sample.push_back(row_of(row, top_.dialect));
    if (LineScanner first = top_.body.ahead(); next_row(first)) {
      top_.first_row = first.line();
      top_.first_row_line = first.line_number();
    }
    if (!has_header && !options_.has_header) read_commented_header();
    return std::move(top_);
  }

 private:
  bool is_row(std::string_view line) const {
    return !is_empty_row(line) && !(top_.dialect.has_comments && is_comment(line));
  }

  bool next_row(LineScanner& lines) const {
    while (lines.next_raw_line()) {
      if (is_row(lines.line())) return true;
    }
    return false;
  }

  ListRow by_itself(std::string_view line) const {
    return row_of(line, {separator_.value_or(separator_of(line)), top_.dialect.has_comments});
  }

  /// Excel's "sep=;".
  void read_separator_line() {
    LineScanner first = top_.body.ahead();
    if (!first.next_raw_line() || !first.rest().starts_with("sep=")) return;
    if (!separator_ && first.line().size() == 5) separator_ = first.line().back();
    top_.body.next_raw_line();
  }

  void read_comments() {
    for (LineScanner lines = top_.body.ahead();
         lines.next_line() && !is_row(lines.line()) && top_.comments.size() < max_sampled_lines;) {
      if (is_comment(lines.line())) top_.comments.emplace_back(lines.rest());
    }
  }

  /// Titles are the rows above a header that names both ends, or else those above a gap that at
  /// most one row of names separates from the first edge.
  int count_titles() const {
    int above_gap = 0;
    int rows = 0;
    bool ends_in_names = false;
    for (LineScanner lines = top_.body.ahead(); rows <= max_title_lines && lines.next_raw_line();) {
      if (is_empty_row(lines.line())) above_gap = rows;
      if (!is_row(lines.line())) continue;
      const ListRow row = by_itself(lines.line());
      if (names_both_ends(row)) return rows;
      if (could_be_numbered_edge(row)) {
        // Names are the header if the first edge comes next, even after a gap.
        if (rows == above_gap && ends_in_names) return rows - 1;
        return rows - above_gap <= 1 ? above_gap : 0;
      }
      ends_in_names = !has_number(row);
      ++rows;
    }
    return 0;
  }

  std::vector<std::string> sample_lines() const {
    std::vector<std::string> sample;
    std::size_t bytes = 0;
    for (LineScanner lines = top_.body.ahead(); sample.size() < max_sampled_lines &&
                                                (bytes < max_sampled_bytes || sample.size() < 2) &&
                                                next_row(lines);) {
      bytes += sample.emplace_back(lines.line()).size();
    }
    return sample;
  }

  static char usual_separator(std::span<const std::string> rows) {
    std::map<char, int> votes{{' ', 0}};
    for (const std::string& row : rows) ++votes[separator_of(row)];
    // A blank is what remains of a faulty row, so it loses a tie.
    return std::ranges::max_element(votes, {},
                                    [](const auto& vote) {
                                      return 2 * vote.second -
                                             (vote.first == ' ' && vote.second > 0 ? 1 : 0);
                                    })
        ->first;
  }

  bool starts_with_header(const std::vector<std::string>& lines) const {
    const ListRow first = by_itself(lines.front());
    const ListRow second = lines.size() > 1 ? by_itself(lines[1]) : ListRow();
    if (has_unnamed_first(first) && !has_unnamed_first(second)) {
      return !has_number(first) || (first.size() > 1 && first[1] == "0");
    }
    if (has_number(first)) return false;
    if (kind_ == ListOf::vertices) return vertex_column(first) >= 0 || has_number(second);
    if (second.size() >= 2 && is_numeral(second[0]) && is_numeral(second[1])) return true;
    for (std::size_t column = 2; column < std::min(first.size(), second.size()); ++column) {
      if (classify(first[column]) == CellKind::word && is_numeral(second[column])) return true;
    }
    return names_both_ends(first);
  }

  /// The header's separator holds for the rows too if they have it, since no data confuses it.
  void read_header(const std::string& line, std::span<const std::string> rows) {
    next_row(top_.body);
    top_.header_line = top_.body.line_number();
    top_.header = by_itself(line);
    const char own = separator_.value_or(separator_of(line));
    if (rows.empty() || (own != ' ' && rows.front().find(own) != std::string::npos)) {
      top_.dialect.separator = own;
    }
  }

  /// As NumPy and SNAP write one: "# source target weight".
  void read_commented_header() {
    if (top_.comments.empty() || top_.titles > 0) return;
    const std::string_view comment = top_.comments.back();
    const ListRow names =
        by_itself(trim(comment.substr(std::min(comment.find_first_not_of("#%"), comment.size()))));
    if (!names_both_ends(names) || names.size() != top_.sample.front().size()) return;
    top_.header = names;
    top_.header_is_comment = true;
    while (top_.body.next_line() && top_.body.rest() != comment) {
    }
  }

  ListLayout top_;
  ListOf kind_;
  const TextOptions& options_;
  std::optional<char> separator_;  ///< If it is given.
};

}  // namespace

ListLayout read_list_layout(const LineScanner& scanner, ListOf kind, const TextOptions& options) {
  return ListLayoutReader(scanner, kind, options).read();
}

int find_column(const ListRow& names, std::initializer_list<std::string_view> choices) {
  const auto is_spelling = [](const std::string& written, std::string_view choice) {
    constexpr std::array<std::string_view, 4> endings{"", "id", "_id", " id"};
    const std::string name = lower_case(trim(written));
    return !name.empty() && name.starts_with(choice) &&
           std::ranges::count(endings, name.substr(choice.size())) > 0;
  };
  const auto found = std::ranges::find_first_of(names, choices, is_spelling);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

/// Failing a plain name, one such as "from_account".
static int end_column(const ListRow& names, std::initializer_list<std::string_view> choices) {
  if (const int plain = find_column(names, choices); plain >= 0) return plain;
  ListRow first_words;
  for (const std::string& name : names)
    first_words.push_back(name.substr(0, name.find_first_of("_ ")));
  return find_column(first_words, choices);
}

int source_column(const ListRow& names) {
  return end_column(names, {"source", "src", "from", "fromnode", "node1"});
}

int target_column(const ListRow& names) {
  return end_column(names, {"target", "dst", "destination", "to", "tonode", "node2"});
}

int weight_column(const ListRow& names) {
  return find_column(names, {"weight", "weights", "edge_weight", "edge weight"});
}

int vertex_column(const ListRow& names) {
  return find_column(names, {"", "v", "vertex", "vertices", "node", "nodes", "name", "label"});
}

bool names_both_ends(const ListRow& names) {
  return !has_number(names) && source_column(names) >= 0 && target_column(names) >= 0;
}

bool has_unnamed_first(const ListRow& names) {
  return !names.empty() && (names.front().empty() || names.front() == "Unnamed: 0");
}

bool split_row(const LineScanner& line, ListDialect dialect, Fields& fields) {
  if (dialect.has_comments && is_comment(line.line())) return false;
  const bool quotes_match = split_fields(line.line(), dialect, fields);
  if ((fields.size() < 2 || !quotes_match) && is_empty_row(line.line())) return false;
  if (!quotes_match) {
    line.fail(
        "a field of {} does not end with its closing quote; double any quote inside it, keep it on "
        "one line, or pass --separator",
        quote(line.rest()));
  }
  return !fields.empty();
}

void check_comment(const LineScanner& line, ListDialect dialect, std::optional<std::size_t> width,
                   const TextOptions& options) {
  if (options.has_comments || !is_comment(line.line())) return;
  const std::string_view text = line.rest();
  const std::size_t start = text.find_first_not_of("#%");
  if (start == text.npos || is_blank(text[start])) return;
  if (width && row_of(text, {dialect.separator, false}).size() != *width) return;
  line.fail("{} could be a comment, or start with a name; pass --comments yes or --comments no",
            quote(text));
}

}  // namespace scfree::io
