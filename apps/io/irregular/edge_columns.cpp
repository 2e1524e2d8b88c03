#include "io/irregular/edge_columns.hpp"

#include <algorithm>
#include <array>

#include "io/cell.hpp"
#include "io/table_messages.hpp"

namespace scfree::io {
namespace {

bool is_quote(char letter) { return letter == '"' || letter == '\''; }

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

/// A line at the top of a list, cut into fields in lower case.
struct TopLine {
  explicit TopLine(const LineScanner& line) {
    const std::size_t first_separator = line.rest().find_first_of(",;\t");
    if (first_separator != std::string_view::npos) separator = line.rest()[first_separator];
    for (std::string_view rest = line.rest(); !rest.empty();) {
      const std::string_view name = take_field(rest, separator);
      // An edge, however faulty, must not pass for a header.
      if (name.find_first_of("+-.0123456789") == 0 || looks_numeric(classify(name)) ||
          starts_with_spreadsheet_error(name)) {
        could_be_edge |= names.size() < 2 || has_number;
        has_number = true;
      }
      if (!name.empty() || separator != '\t') names.push_back(lower_case(name));
    }
  }

  int source() const { return find_name(names, {"source", "src", "from", "node1"}); }
  int target() const { return find_name(names, {"target", "dst", "destination", "to", "node2"}); }
  bool names_both_ends() const { return !has_number && source() >= 0 && target() >= 0; }

  char separator = ' ';
  std::vector<std::string> names;
  bool has_number = false;
  bool could_be_edge = false;  ///< It has two numbers, or one among its first two fields.
};

/// Moves to the next line that is not an empty row. False at the end.
bool next_row(LineScanner& lines) {
  while (lines.next_line()) {
    if (!is_empty_row(lines.rest())) return true;
  }
  return false;
}

/// How many rows at the top are titles: those above a header that names both ends, or else those
/// above a gap that at most one row of names separates from the first edge.
int count_titles(const LineScanner& scanner) {
  int above_gap = 0;
  int rows = 0;
  for (LineScanner lines = scanner.ahead(); rows <= most_title_lines && lines.next_raw_line();) {
    if (is_empty_row(lines.rest())) above_gap = rows;
    lines.drop_comment();
    if (is_empty_row(lines.rest())) continue;
    const TopLine line(lines);
    if (line.names_both_ends()) return rows;
    if (line.could_be_edge) return rows - above_gap <= 1 ? above_gap : 0;
    ++rows;
  }
  return 0;
}

}  // namespace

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

bool is_empty_row(std::string_view line) {
  return std::all_of(line.begin(), line.end(), [](char letter) {
    return is_blank(letter) || is_punctuation(letter) || is_quote(letter);
  });
}

EdgeColumns read_list_header(LineScanner& scanner, std::vector<std::string>& notes) {
  if (LineScanner first = scanner.ahead();
      first.next_raw_line() && first.rest().starts_with("sep=")) {
    scanner.next_raw_line();
  }
  int titles = count_titles(scanner);
  // Names are the header if the first edge comes next, even after a gap.
  if (LineScanner lines = scanner.ahead(); titles > 0) {
    for (int title = 0; title < titles; ++title) next_row(lines);
    const bool ends_in_names = !TopLine(lines).has_number;
    if (ends_in_names && next_row(lines) && TopLine(lines).has_number) --titles;
  }
  for (int title = 0; title < titles; ++title) next_row(scanner);
  if (titles > 0) {
    notes.push_back(scanner.file().message("skipped " + count_of(titles, "title line")));
  }

  LineScanner lines = scanner.ahead();
  if (!next_row(lines)) return {};
  TopLine header(lines);
  if (header.has_number) return {};
  next_row(scanner);
  std::vector<std::string>& names = header.names;
  if (names.size() == 1 && find_name(names, {"", "v", "vertex", "vertices", "node", "nodes"}) < 0) {
    notes.push_back(scanner.file().message(scanner.line_number(), read_as_header));
  }
  const bool starts_with_tab = lines.line().starts_with('\t');
  if (lines.next_line()) {
    if (starts_with_tab && !lines.line().starts_with('\t')) names.emplace(names.begin());
    // Names of several words, as in "from node to node", say nothing of the columns.
    if (header.separator == ' ' && count_words(lines.rest()) != std::ssize(names)) names.clear();
  }

  EdgeColumns columns{header.source(), header.target(), header.separator};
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

}  // namespace scfree::io
