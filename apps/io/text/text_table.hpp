#pragma once

#include <memory>

#include "io/table/table_reader.hpp"
#include "io/text/text_layout.hpp"

namespace scfree::io {

/// Opens delimited text. Opening passes over the file to check and count its rows, and `read`
/// passes again to convert them, so neither the text nor the values are ever held here.
std::unique_ptr<TableReader> open_text_table(TextFile text, const TableOptions& options,
                                             TextUse use = TextUse::table);

}  // namespace scfree::io
