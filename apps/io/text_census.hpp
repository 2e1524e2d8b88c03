#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "io/text_layout.hpp"

namespace scfree::io {

/// How many cells of one kind a column has, and the first of them.
struct Sighting {
  std::int64_t count = 0;
  std::int64_t line = 0;
  std::string text;
};

/// What one column holds, by `CellKind`.
struct ColumnCensus {
  Sighting empty, missing, word, formatted, whole, decimal_point, decimal_comma;
  bool has_certain_decimal_comma = false;  ///< One that cannot be marking thousands.

  std::int64_t numbers() const {
    return formatted.count + whole.count + decimal_point.count + decimal_comma.count;
  }
  /// A column is text only if words outnumber numbers, so a stray word cannot make it text.
  bool is_text() const { return word.count > numbers(); }
  bool is_empty() const { return numbers() + word.count + missing.count == 0; }
  bool is_complete() const { return empty.count + missing.count == 0; }
};

/// Consecutive rows that a thread can read without the rest of the file.
struct TextBlock {
  TextPosition start;
  std::int64_t rows = 0;
};

/// What one pass over every row finds.
struct TextCensus {
  std::vector<ColumnCensus> columns;
  std::vector<TextBlock> blocks;
  std::int64_t rows = 0;
  std::int64_t last_row_line = 0;
  std::int64_t empty_rows = 0;        ///< Of empty cells, from the first row on.
  std::int64_t first_blank_line = 0;  ///< Below the first row; 0 if there is none.
  std::vector<std::string> notes;
};

/// Threads meet after a part each, so a fault is reported soon and a wrong split wastes little.
inline constexpr std::int64_t census_part_bytes = std::int64_t{4} * 1024 * 1024;

/// Classifies every cell without converting it. Throws `InputError` for the first ragged row.
/// Each thread takes about `part_bytes` at a time; only the `blocks` depend on either number.
TextCensus take_census(const InputFile& file, const TextLayout& layout, int threads,
                       std::int64_t part_bytes = census_part_bytes);

/// What becomes of an empty or non-finite cell.
enum class MissingCells {
  pass,
  fail,
  fail_without_flags,  ///< The command has neither `--missing` nor `--columns` to advise.
};

/// Throws `InputError` for the first cell of the `picked` columns that is not one certain, finite
/// number.
void check_cells(const InputFile& file, const TextLayout& layout, const TextCensus& census,
                 std::span<const std::size_t> picked, MissingCells missing);

}  // namespace scfree::io
