#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <scfree/error.hpp>

#include "io/file/text_encoding.hpp"
#include "io/table/column_selection.hpp"
#include "io/table/table_options.hpp"
#include "io/text/record_reader.hpp"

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
  std::string undecoded_header;  ///< Its bytes, if some do not decode.
  std::vector<std::string> notes;
};

/// A file that has a header and nothing else, as one shard of a table may.
class NoRowsError : public InputError {
 public:
  /// `header` is the line of a text.
  explicit NoRowsError(const std::string& message, const std::optional<std::string>& header = {})
      : InputError(message), header_(std::make_shared<std::optional<std::string>>(header)) {}

  /// Whether it could be the header of such columns, and is no stray file.
  bool suits(const std::vector<std::string>& names) const;

 private:
  std::shared_ptr<const std::optional<std::string>>
      header_;  // An exception is copied without throwing.
};

/// Tells titles, header and rows apart from the top of the file. A line that could be a damaged
/// row counts as a row, so that it is reported rather than skipped. Throws `InputError` if there
/// is no row of numbers, or if only a flag can tell a header from a row.
TextLayout detect_layout(const TextFile& text, const TextOptions& options, TextUse use);

}  // namespace scfree::io
