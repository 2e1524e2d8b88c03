#include "io/record_reader.hpp"

#include <algorithm>

namespace scfree::io {
namespace {

constexpr std::int64_t piece_bytes = std::int64_t{128} * 1024;
/// Bounds what a stray quote can pull into memory.
constexpr std::int64_t longest_quoted_cell = std::int64_t{16} * 1024 * 1024;

bool is_blank(char character) { return character == ' ' || character == '\t'; }
bool is_line_end(char character) { return character == '\n' || character == '\r'; }

const char* find_line_end(const char* at) {
  while (!is_line_end(*at)) ++at;
  return at;
}

std::int64_t count_line_ends(const char* begin, const char* end) {
  std::int64_t count = 0;
  for (const char* at = begin; at < end; ++at) {
    if (*at == '\n' || (*at == '\r' && at[1] != '\n')) ++count;
  }
  return count;
}

std::string_view trim(const char* begin, const char* end) {
  constexpr std::string_view no_break_space = "\u00a0";
  std::string_view text(begin, end);
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

/// Spreadsheets write these in place of a value, so they must not hide a row as a comment.
bool starts_with_spreadsheet_error(std::string_view line) {
  constexpr std::string_view errors[] = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NAME?", "#NUM!",   "#NULL!"};
  return std::any_of(std::begin(errors), std::end(errors),
                     [&](std::string_view error) { return line.starts_with(error); });
}

}  // namespace

RecordReader::RecordReader(const InputFile& file, char separator, TextPosition start)
    : file_(file), separator_(separator), begin_(buffer_.data()), end_(begin_), next_(start) {
  refill();
}

bool RecordReader::next() {
  follows_gap_ = false;
  while (begin_ < end_ || !holds_end_of_file_) {
    cells_.clear();
    quoted_line_ends_ = 0;
    const LineKind kind = kind_of_line(begin_);
    const char* const stop = kind == LineKind::cells ? split_cells(begin_) : find_line_end(begin_);
    // The record may go on, or its CR be half of a CRLF: start it again with more of the file.
    if (end_ - stop < 2 && !holds_end_of_file_) {
      refill();
      continue;
    }

    const char* const after = std::min(stop + (stop[0] == '\r' && stop[1] == '\n' ? 2 : 1), end_);
    text_ = {begin_, stop};
    position_ = next_;
    next_.offset += after - begin_;
    next_.line += 1 + quoted_line_ends_;
    begin_ = after;

    const auto is_filled = [](std::string_view cell) { return !cell.empty(); };
    if (std::any_of(cells_.begin(), cells_.end(), is_filled)) return true;
    if (kind == LineKind::cells) follows_gap_ = true;
    if (kind == LineKind::comment) ++comments_;
  }
  return false;
}

RecordReader::LineKind RecordReader::kind_of_line(const char* at) const {
  at = skip_padding(at);
  const std::string_view rest(at, end_);
  if (*at == '#') {
    const bool names_a_column = separator_ != ' ' && at[1] == separator_;
    return names_a_column || starts_with_spreadsheet_error(rest) ? LineKind::cells
                                                                 : LineKind::comment;
  }
  // Markdown's code fence, and the line with which Excel is told the separator.
  if (rest.starts_with("```") || (next_.line == 1 && rest.starts_with("sep="))) {
    return LineKind::decoration;
  }
  if (rest.starts_with("---") || rest.starts_with("===")) {
    const std::string_view line(at, find_line_end(at));
    if (line.find_first_not_of("-= \t") == line.npos) return LineKind::decoration;
  }
  return LineKind::cells;
}

const char* RecordReader::skip_padding(const char* at) const {
  while (*at == ' ' || (*at == '\t' && separator_ != '\t')) ++at;
  return at;
}

const char* RecordReader::find_cell_end(const char* at) const {
  const char other_separator = separator_ == ' ' ? '\t' : separator_;
  while (*at != separator_ && *at != other_separator && !is_line_end(*at)) ++at;
  return at;
}

/// Adds the cell whose quote is at `open`, and returns its end: `end_` if the buffer lacks it.
const char* RecordReader::split_quoted_cell(const char* open) {
  const char* close = std::find(open + 1, end_, '"');
  while (close < end_ && close[1] == '"') close = std::find(close + 2, end_, '"');
  if (close == end_ && !holds_end_of_file_ && end_ - open < longest_quoted_cell) return end_;

  if (close < end_) {
    const char* const stop = find_cell_end(close + 1);
    const std::int64_t line_ends = count_line_ends(open, close);
    if (trim(close + 1, stop).empty()) {
      cells_.push_back(trim(open + 1, close));
      quoted_line_ends_ += line_ends;
      return stop;
    }
    // Text that merely starts with a quotation, as in: "Big" Joe.
    if (line_ends == 0) {
      cells_.push_back(trim(open, stop));
      return stop;
    }
  }
  file_.fail(next_.line + quoted_line_ends_, "a quote is never closed; close it or remove it");
}

/// Fills `cells_` and returns the record's line end.
const char* RecordReader::split_cells(const char* at) {
  for (;; ++at) {
    at = skip_padding(at);
    if (separator_ == ' ' && is_line_end(*at)) return at;
    if (*at == '"') {
      at = split_quoted_cell(at);
    } else {
      const char* const begin = at;
      at = find_cell_end(at);
      cells_.push_back(trim(begin, at));
    }
    if (is_line_end(*at)) return at;
  }
}

/// Buffers the file from `next_`, and at least twice as much of it as is buffered now.
void RecordReader::refill() {
  const std::int64_t left = file_.size() - next_.offset;
  const std::int64_t count = std::min(left, std::max(piece_bytes, 2 * (end_ - begin_)));
  buffer_.resize(count + 1);
  file_.read(next_.offset, std::as_writable_bytes(std::span(buffer_).first(count)));
  buffer_.back() = '\n';
  begin_ = buffer_.data();
  end_ = begin_ + count;
  holds_end_of_file_ = count == left;
}

}  // namespace scfree::io
