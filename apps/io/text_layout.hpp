#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/column_selection.hpp"
#include "io/record_reader.hpp"
#include "io/text_encoding.hpp"

namespace scfree::io {

/// Where a text file's table starts, and how its rows are cut.
struct TextLayout {
  char separator = ',';
  ColumnNames columns;
  std::int64_t model_line = 0;  ///< The header or row that shows how many columns there are.
  bool has_index = false;       ///< The first column numbers or names the rows, as in pandas and R.
  TextPosition first_row;
  std::vector<std::string> notes;
};

/// Tells titles, header and rows apart from the top of the file. A line that could be a damaged
/// row counts as a row, so that it is reported rather than skipped. Throws `InputError` if there
/// is no row of numbers.
TextLayout detect_layout(const TextFile& text);

}  // namespace scfree::io
