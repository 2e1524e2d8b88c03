#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/input_file.hpp"
#include "io/text/plain_cell.hpp"

namespace scfree::io {

/// The start of a line in a text file.
struct TextPosition {
  std::int64_t offset = 0;
  std::int64_t line = 1;
};

/// The first offset above `offset` at which a line starts, even inside quotes; or the file's size.
std::int64_t next_line_start(const InputFile& file, std::int64_t offset);

/// How a text is cut into cells.
struct Dialect {
  char separator = ',';  ///< A blank stands for any run of spaces and tabs.
  bool has_comments = true;
};

enum class RecordKind {
  cells,
  empty_row,  ///< Such as `,,` or `""`.
  blank,
  comment,
  decoration,  ///< A rule such as `-----`, a code fence, or Excel's `sep=` line.
};

/// Splits delimited text into records through a small buffer. A record is a line, or several
/// where a quoted cell holds line ends. Lines end in LF, CRLF or CR.
class RecordReader {
 public:
  /// Reads the records that start before the offset `limit`, each to its end.
  RecordReader(const InputFile& file, Dialect dialect, TextPosition start,
               std::int64_t limit = std::numeric_limits<std::int64_t>::max());
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  /// Moves to the next record, if there is one. Throws `InputError` for an unclosed quote,
  /// and for more cells than a table may have.
  bool next();
  /// Moves to the next that has cells, and if `or_empty` also stops at an empty row.
  bool next_row(bool or_empty = false);

  /// Moves to the next record if that is just `count` plain cells, without keeping `cells` or
  /// `text`. Calls `visit(column, start, plain)` for each on the way, also if it then returns
  /// false.
  template <class Visit>
  [[gnu::always_inline]] bool next_plain(std::size_t count, const Visit& visit) {
    if (next_.offset >= limit_) return false;
    const char separator = separator_;
    const char* const last =
        end_ - 2;  // Beyond it a record may go on, or its CR be half of a CRLF.
    const char* at = begin_;
    // Finding the ends ahead lets the processor work on several cells at once.
    const char* window = at;
    std::uint64_t ends = cell_ends_in(window, separator);
    for (std::size_t column = 0; column < count; ++column, ends &= ends - 1) {
      if (ends == 0) ends = cell_ends_in(window = at, separator);
      if (ends == 0) return false;
      const char* const stop = window + std::countr_zero(ends);
      if (stop > last || (*stop == separator) != (column + 1 < count)) return false;
      const std::optional<PlainCell> plain = PlainCell::of({at, stop});
      if (!plain || plain->others != 0) return false;
      visit(column, at, *plain);
      at = stop + 1;
    }
    if (at[-1] == '\r' && *at == '\n') ++at;
    kind_ = RecordKind::cells;
    position_ = next_;
    next_ = {next_.offset + (at - begin_), next_.line + 1};
    begin_ = at;
    return true;
  }

  RecordKind kind() const { return kind_; }
  /// Without padding or enclosing quotes; a doubled quote stays doubled. Valid until `next`, and
  /// padded as plain_cell.hpp needs.
  std::span<const std::string_view> cells() const { return cells_; }
  /// The record as the file has it, without its line end. Valid until `next`.
  std::string_view text() const { return text_; }
  TextPosition position() const { return position_; }
  /// The line after all that is read or passed over so far.
  TextPosition next_position() const { return next_; }

 private:
  /// A bit for each of the next 64 characters.
  [[gnu::always_inline]] static std::uint64_t cell_ends_in(const char* window, char separator) {
    std::uint64_t ends = 0;
    for (int first = 0; first < overread; first += Sixteen::size) {
      const Sixteen text(window + first);
      ends |= std::uint64_t{text.equal_to(separator, '\n', '\r')} << first;
    }
    return ends;
  }

  RecordKind kind_of_line(const char* at) const;
  const char* skip_padding(const char* at) const;
  const char* find_cell_end(const char* at) const;
  const char* split_quoted_cell(const char* open);
  const char* split_bare_cells(const char* at);
  const char* split_cells(const char* at);
  void check_cell_count() const;
  void refill();

  const InputFile& file_;
  char separator_;
  bool has_comments_;
  std::int64_t limit_;

  /// Holds line feeds from `end_` on, so that scans need no other bound.
  std::string buffer_;
  const char* begin_;  ///< The first byte not yet split, which is at `next_` in the file.
  const char* end_;
  TextPosition next_;
  bool holds_end_of_file_ = false;

  std::vector<std::string_view> cells_;
  std::string_view text_;
  TextPosition position_;
  std::int64_t quoted_line_ends_ = 0;
  RecordKind kind_ = RecordKind::blank;
};

}  // namespace scfree::io
