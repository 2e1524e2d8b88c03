#pragma once

#include <memory>

#include "io/array_layout.hpp"
#include "io/input_file.hpp"
#include "io/table_reader.hpp"

namespace scfree::io {

/// Opens the 1-D or 2-D array that `file` holds as `layout` says. Opening reads no value, except
/// to count the complete rows where rows may be dropped.
std::unique_ptr<TableReader> open_binary_table(InputFile file, const ArrayLayout& layout,
                                               const TableOptions& options);

}  // namespace scfree::io
