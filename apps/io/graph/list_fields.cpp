#include "io/graph/list_fields.hpp"

#include <algorithm>
#include <utility>

#include "io/text/cell.hpp"

namespace scfree::io {
namespace {

constexpr bool is_comment_mark(char letter) { return letter == '#' || letter == '%'; }

/// Takes one field after another off a line.
class FieldCutter {
 public:
  FieldCutter(std::string_view line, ListDialect dialect) : rest_(line), dialect_(dialect) {}

  bool cut(Fields& fields) {
    for (skip_padding(); !rest_.empty(); skip_padding()) {
      if (dialect_.separator == ' ' && fields.size() >= 2) {
        if (starts_comment()) break;
        if (rest_.front() == '{') {
          fields.push_back(trim(rest_));
          break;
        }
      }
      fields.push_back(rest_.front() == '"' ? take_quoted() : take_bare());
      if (!rest_.empty()) rest_.remove_prefix(1);
    }
    return quotes_match_;
  }

 private:
  bool separates(char letter) const {
    return dialect_.separator == ' ' ? is_blank(letter) : letter == dialect_.separator;
  }
  bool starts_comment() const { return dialect_.has_comments && is_comment(rest_); }

  void skip_padding() {
    while (!rest_.empty() && is_blank(rest_.front()) &&
           (dialect_.separator == ' ' || !separates(rest_.front()))) {
      rest_.remove_prefix(1);
    }
  }

  std::string_view take_bare() {
    std::size_t end = 0;
    for (; end < rest_.size() && !separates(rest_[end]); ++end) {
      if (!is_comment_mark(rest_[end]) || end == 0 || !dialect_.has_comments) continue;
      const bool is_percentage = rest_[end] == '%' && !is_blank(rest_[end - 1]);
      if (!is_percentage && is_plain_number(trim(rest_.substr(0, end)))) {
        rest_ = rest_.substr(0, end);
        break;
      }
      while (end + 1 < rest_.size() && !separates(rest_[end + 1])) ++end;
    }
    const std::string_view field = trim(rest_.substr(0, end));
    rest_.remove_prefix(end);
    return without_decoration(field);
  }

  /// A number loses the apostrophes around it, and punctuation that ends the line. A name keeps
  /// them.
  std::string_view without_decoration(std::string_view field) const {
    if (field.size() < 2 || (field.back() != '\'' && !is_punctuation(field.back()))) return field;
    std::string_view number = field;
    if (trim(rest_).empty()) number = number.substr(0, number.find_last_not_of(",;") + 1);
    if (number.size() > 2 && number.front() == '\'' && number.back() == '\'') {
      number = number.substr(1, number.size() - 2);
    }
    return is_plain_number(number) ? number : field;
  }

  std::string_view take_quoted() {
    std::size_t close = rest_.find('"', 1);
    while (close != rest_.npos && rest_.substr(close).starts_with("\"\"")) {
      close = rest_.find('"', close + 2);
    }
    if (close == rest_.npos) {
      quotes_match_ = false;
      return std::exchange(rest_, {});
    }
    const std::string_view field = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    if (dialect_.separator != ' ') skip_padding();
    if (!rest_.empty() && !separates(rest_.front())) {
      quotes_match_ &= starts_comment() || is_empty_row(rest_);
      rest_ = {};
    }
    return field;
  }

  std::string_view rest_;
  ListDialect dialect_;
  bool quotes_match_ = true;
};

bool has_outside_quotes(std::string_view line, char letter) {
  bool is_quoted = false;
  return std::ranges::any_of(line, [&](char next) {
    is_quoted ^= next == '"';
    return next == letter && !is_quoted;
  });
}

}  // namespace

bool is_plain_number(std::string_view field) {
  const CellKind kind = classify(field);
  return kind == CellKind::whole || kind == CellKind::decimal_point;
}

bool is_numeral(std::string_view field) {
  return looks_numeric(classify(field)) ||
         (starts_as_number(field) && field.find_first_not_of("0123456789+-.:/ ") == field.npos);
}

bool is_comment(std::string_view line) {
  line = trim(line);
  return !line.empty() && is_comment_mark(line.front()) && !starts_with_spreadsheet_error(line);
}

bool is_empty_row(std::string_view line) {
  return std::ranges::all_of(line, [](char letter) {
    return is_blank(letter) || is_punctuation(letter) || letter == '|' || letter == '"';
  });
}

bool split_fields(std::string_view line, ListDialect dialect, Fields& fields) {
  fields.clear();
  const bool quotes_match = FieldCutter(line, dialect).cut(fields);
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return quotes_match;
}

char separator_of(std::string_view line) {
  Fields fields;
  const auto splits = [&](char separator) {
    return split_fields(line, {separator}, fields) && fields.size() >= 2;
  };
  for (const char separator : {' ', ',', ';', '|'}) {
    if (splits(separator) && is_plain_number(fields[0]) && is_plain_number(fields[1])) {
      return separator;
    }
  }
  // NetworkX writes an edge's attributes after its ends, with commas between them.
  if (splits(' ') && fields.size() == 3 && fields[2].starts_with('{') &&
      line.find('\t') == line.npos)
    return ' ';
  const std::string_view filled = line.substr(0, line.find_last_not_of(" \t,;|") + 1);
  for (const char separator : {'\t', ';', '|', ','}) {
    if (has_outside_quotes(filled, separator)) return separator;
  }
  return ' ';
}

}  // namespace scfree::io
