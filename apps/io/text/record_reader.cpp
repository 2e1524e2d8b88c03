#include "io/text/record_reader.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "io/table/column_selection.hpp"
#include "io/text/cell.hpp"
#include "io/text/sixteen.hpp"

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

std::string_view without_padding(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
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

inline std::string_view trim(const char* begin, const char* end) {
  const auto is_visible_ascii = [](unsigned char byte) { return byte > ' ' && byte < 0x7f; };
  const std::string_view text(begin, end);
  const bool bare =
      !text.empty() && is_visible_ascii(text.front()) && is_visible_ascii(text.back());
  return bare ? text : without_padding(text);
}

bool is_row_ending(char character) { return character == ',' || character == ';'; }

}  // namespace

std::int64_t next_line_start(const InputFile& file, std::int64_t offset) {
  constexpr std::int64_t scan_bytes = 4096;
  for (; offset < file.size(); offset += scan_bytes) {
    const std::size_t found = file.peek(offset, scan_bytes).find_first_of("\r\n");
    if (found == std::string::npos) continue;
    const std::int64_t line_end = offset + static_cast<std::int64_t>(found);
    return line_end + (file.peek(line_end, 2) == "\r\n" ? 2 : 1);
  }
  return file.size();
}

RecordReader::RecordReader(const InputFile& file, Dialect dialect, TextPosition start,
                           std::int64_t limit)
    : file_(file),
      separator_(dialect.separator),
      has_comments_(dialect.has_comments),
      limit_(std::min(limit, file.size())),
      begin_(buffer_.data()),
      end_(begin_),
      next_(start) {
  refill();
}

bool RecordReader::next() {
  while (next_.offset < limit_) {
    cells_.clear();
    quoted_line_ends_ = 0;
    kind_ = kind_of_line(begin_);
    const char* const stop =
        kind_ == RecordKind::cells ? split_cells(begin_) : find_line_end(begin_);
    check_cell_count();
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
    if (kind_ == RecordKind::cells && std::ranges::none_of(cells_, is_filled))
      kind_ =
          cells_.size() > 1 || text_.starts_with('"') ? RecordKind::empty_row : RecordKind::blank;
    return true;
  }
  return false;
}

bool RecordReader::next_row(bool or_empty) {
  while (next()) {
    if (kind_ == RecordKind::cells || (or_empty && kind_ == RecordKind::empty_row)) return true;
  }
  return false;
}

void RecordReader::check_cell_count() const {
  if (cells_.size() > max_table_columns)
    file_.fail(
        next_.line,
        fmt::format("this row has more than {} cells, which is the most that a table may have",
                    max_table_columns));
}

RecordKind RecordReader::kind_of_line(const char* at) const {
  at = skip_padding(at);
  const std::string_view rest(at, end_);
  if (*at == '#' && has_comments_) {
    const bool names_a_column = separator_ != ' ' && at[1] == separator_;
    return names_a_column || starts_with_spreadsheet_error(rest) ? RecordKind::cells
                                                                 : RecordKind::comment;
  }
  if (next_.line != 1 && at[0] != '|' && at[0] != '+' && (at[0] != at[1] || at[0] != at[2]))
    return RecordKind::cells;
  // Markdown's code fence, and the line with which Excel is told the separator.
  if (rest.starts_with("```") || (next_.line == 1 && rest.starts_with("sep="))) {
    return RecordKind::decoration;
  }
  if (rest.starts_with("---") || rest.starts_with("===") || rest.starts_with("+--") ||
      rest.starts_with('|')) {
    const std::string_view line(at, find_line_end(at));
    const bool has_dashes = !rest.starts_with('|') || line.find("--") != line.npos;
    if (has_dashes && line.find_first_not_of("-=+:| \t") == line.npos)
      return RecordKind::decoration;
  }
  return RecordKind::cells;
}

const char* RecordReader::skip_padding(const char* at) const {
  while (*at == ' ' || (*at == '\t' && separator_ != '\t')) ++at;
  return at;
}

const char* RecordReader::find_cell_end(const char* at) const {
  const char other_separator = separator_ == ' ' ? '\t' : separator_;
  for (;; at += Sixteen::size) {
    const Sixteen text(at);
    const unsigned ends = text.equal_to(separator_, other_separator, '\n', '\r');
    if (ends != 0) return at + std::countr_zero(ends);
  }
}

/// Adds the cell whose quote is at `open`, and returns its end: `end_` if the buffer lacks it.
const char* RecordReader::split_quoted_cell(const char* open) {
  const char* close = std::find(open + 1, end_, '"');
  while (close < end_ && close[1] == '"') close = std::find(close + 2, end_, '"');
  if (close == end_ && !holds_end_of_file_ && end_ - open < longest_quoted_cell) return end_;

  // Where a buffer happens to end must not decide what is an error.
  if (close < end_ && close - open < longest_quoted_cell) {
    const char* const stop = find_cell_end(close + 1);
    if (stop == end_ && !holds_end_of_file_) return end_;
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

/// The quick way for a record that has no quotes, no padding and no empty cell. Else returns null.
const char* RecordReader::split_bare_cells(const char* at) {
  for (const char* begin = at;; at += Sixteen::size) {
    const Sixteen text(at);
    const unsigned separators = text.equal_to(separator_);
    const unsigned stops = (text.invisible() & ~separators) | text.equal_to('"');
    const unsigned before_stop = (stops - 1) & ~stops;
    for (unsigned left = separators & before_stop; left != 0; left &= left - 1) {
      const char* const end = at + std::countr_zero(left);
      if (end == begin) return nullptr;
      cells_.emplace_back(begin, end);
      begin = end + 1;
    }
    if (stops == 0) continue;
    const char* const end = at + std::countr_zero(stops);
    if (!is_line_end(*end) || end == begin || is_row_ending(end[-1])) return nullptr;
    cells_.emplace_back(begin, end);
    return end;
  }
}

/// Fills `cells_` and returns the record's line end.
const char* RecordReader::split_cells(const char* at) {
  if (const char* const end = split_bare_cells(at)) return end;
  cells_.clear();
  for (;; ++at) {
    at = skip_padding(at);
    if (separator_ == ' ' && is_line_end(*at)) return at;
    if (*at == '"') {
      at = split_quoted_cell(at);
    } else {
      const char* const begin = at;
      at = find_cell_end(at);
      const char* end = at;
      // A row may end in another separator than its own, as MATLAB's "1 2 3;" does.
      while (is_line_end(*at) && end != begin && (is_row_ending(end[-1]) || is_blank(end[-1])))
        --end;
      cells_.push_back(trim(begin, end));
    }
    if (is_line_end(*at)) return at;
  }
}

/// Buffers the file from `next_`, and at least twice as much of it as is buffered now.
void RecordReader::refill() {
  const std::int64_t left = file_.size() - next_.offset;
  const std::int64_t count = std::min(left, std::max(piece_bytes, 2 * (end_ - begin_)));
  buffer_.resize(count + overread);
  file_.read(next_.offset, std::as_writable_bytes(std::span(buffer_).first(count)));
  std::fill(buffer_.begin() + count, buffer_.end(), '\n');
  begin_ = buffer_.data();
  end_ = begin_ + count;
  holds_end_of_file_ = count == left;
}

}  // namespace scfree::io
