#pragma once

#include <memory>

#include "io/binary/stored_array.hpp"
#include "io/binary/stored_table.hpp"

namespace scfree::io {

/// A 2-D array as rows by columns, or a 1-D array as one column. Throws `InputError` for others.
std::unique_ptr<StoredTable> table_of(StoredArray array);

}  // namespace scfree::io
