#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/file/input_file.hpp"
#include "io/text/notation.hpp"
#include "io/text/text_layout.hpp"

namespace scfree::io {

struct ColumnStatistics {
  Traits traits = 0;
  /// Words less numbers. Only where words lead is a column text, so a stray one cannot make it so.
  std::int64_t lead_of_words = 0;

  bool operator==(const ColumnStatistics&) const = default;
};

/// Consecutive rows that a thread can read without the rest of the file.
struct TextBlock {
  TextPosition start;
  std::int64_t rows = 0;  ///< With the empty ones.
  std::int64_t empty_rows = 0;
};

/// What one pass over the body of a table finds.
struct TextStatistics {
  std::vector<ColumnStatistics> columns;
  std::vector<TextBlock> blocks;
  std::int64_t plain_rows =
      0;  ///< Those that `RecordReader::next_plain` took; it depends on the parts.
  std::optional<TextPosition> last_row;  ///< That is not empty.
  // The first of each below the first row.
  std::optional<TextPosition> empty_row, blank_line, comment;
  /// The first comment that would be a row without its #, as `#ff0000,1,2` would.
  std::optional<TextPosition> row_like_comment;

  bool is_among_rows(const std::optional<TextPosition>& line) const {
    return line && last_row && line->offset < last_row->offset;
  }
};

/// Threads meet after a part each, so a fault is reported soon and a wrong split wastes little.
inline constexpr std::int64_t statistics_part_bytes = std::int64_t{4} * 1024 * 1024;

/// Classifies every cell without converting it. Throws `InputError` for the first ragged row.
/// Each thread takes about `part_bytes` at a time; only the `blocks` depend on either number.
TextStatistics gather_statistics(const InputFile& file, const TextLayout& layout, int threads,
                                 std::int64_t part_bytes = statistics_part_bytes);

}  // namespace scfree::io
