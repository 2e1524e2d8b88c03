#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <scfree/error.hpp>

#include "io/column_selection.hpp"
#include "io/record_reader.hpp"
#include "io/table_options.hpp"
#include "io/text_encoding.hpp"

namespace scfree::io {

/// What the cells of a text are. A grid has no flags that pick columns or drop rows.
enum class TextUse { table, grid };

/// Where a text file's table starts, and how its rows are cut.
struct TextLayout {
  Dialect dialect;
  ColumnNames columns;
  std::int64_t model_line = 0;  ///< The header or row that shows how many columns there are.
  bool has_index = false;       ///< The first column numbers or names the rows, as in pandas and R.
  TextPosition body;            ///< Below any titles and header.
  TextPosition first_row;       ///< The first that is not empty.
  std::vector<std::string> notes;
};

/// A file that has a header and nothing else, as one shard of a table may.
class NoRowsError : public InputError {
 public:
  using InputError::InputError;
};

/// Tells titles, header and rows apart from the top of the file. A line that could be a damaged
/// row counts as a row, so that it is reported rather than skipped. Throws `InputError` if there
/// is no row of numbers, or if only a flag can tell a header from a row.
TextLayout detect_layout(const TextFile& text, const TextOptions& options, TextUse use);

}  // namespace scfree::io
