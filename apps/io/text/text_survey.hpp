#pragma once

#include <optional>
#include <vector>

#include "io/table/column_selection.hpp"
#include "io/table/table_reader.hpp"
#include "io/text/column_statistics.hpp"
#include "io/text/text_layout.hpp"

namespace scfree::io {

/// How a text is to be read, once all of it is checked.
struct TextSurvey {
  TextLayout layout;
  Selection selection;
  std::vector<TextBlock> blocks;
  char decimal_mark = '.';
  Conventions conventions;
  std::int64_t plain_rows = 0;
  bool has_absent_cells = false;  ///< In the selected columns of rows that are not empty.
  std::vector<std::string> notes;
};

/// Cuts the footer off `text`. Throws `InputError` for whatever would be misread. In a grid a lost
/// row or column would move its neighbours, so none is left out between two others.
TextSurvey survey_text(TextFile& text, const TableOptions& options, TextUse use);

}  // namespace scfree::io
