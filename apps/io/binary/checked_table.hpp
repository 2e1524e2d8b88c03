#pragma once

#include <memory>

#include "io/binary/stored_table.hpp"
#include "io/table/table_reader.hpp"

namespace scfree::io {

/// Picks the columns of `stored`, and refuses or drops its incomplete rows. It reads no value yet,
/// except to count the complete rows where rows may be dropped, and to check ids that are text.
std::unique_ptr<TableReader> check_table(std::unique_ptr<StoredTable> stored,
                                         const TableOptions& options);

}  // namespace scfree::io
