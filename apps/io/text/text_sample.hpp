#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/table/table_options.hpp"
#include "io/text/cell.hpp"
#include "io/text/record_reader.hpp"

namespace scfree::io {

/// A record near the top of a file, reduced to what shows its role in the table.
struct SampledRecord {
  TextPosition position;
  TextPosition end;          ///< The line below it.
  bool follows_gap = false;  ///< A blank line or an empty row lies above it.
  std::vector<CellKind> kinds;
  std::size_t filled = 0;   ///< The cells up to the last that is not empty.
  std::size_t numbers = 0;  ///< The cells that look numeric.
  std::size_t words = 0;
  bool has_spreadsheet_error = false;

  /// Whether this could be a row of `width` cells, with or without trailing separators.
  bool fits(std::size_t width) const { return filled <= width && width <= kinds.size(); }
};

/// The top of a file, split by one separator.
struct TextSample {
  Dialect dialect;
  std::vector<SampledRecord> records;
  std::optional<TextPosition> comment_above;  ///< The last one above the first record.
  bool has_empty_row = false;
  bool has_comment_below_top = false;  ///< Below the first record.
  std::string error;                   ///< Why splitting stopped early, if it did.
};

/// Samples `file` from `start`, with the separator of `options` or else the one that yields the
/// most rows of numbers.
TextSample sample_text(const InputFile& file, TextPosition start, const TextOptions& options);

}  // namespace scfree::io
