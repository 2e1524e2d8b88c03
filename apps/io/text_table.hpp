#pragma once

#include <memory>

#include "io/table_reader.hpp"
#include "io/text_encoding.hpp"

namespace scfree::io {

/// Opens delimited text. Opening passes over the file to check and count its rows, and `read`
/// passes again to convert them, so neither the text nor the values are ever held here.
std::unique_ptr<TableReader> open_text_table(TextFile text, const TableOptions& options);

/// Opens text whose cells are a grid's, where a lost row or column would move its neighbours. So
/// whatever is left out has a note, no column is left out between two others, and messages advise
/// no flag that only tables have.
std::unique_ptr<TableReader> open_text_table_of_grid(TextFile text, int threads);

}  // namespace scfree::io
