#pragma once

#include <memory>

#include "io/file/input_file.hpp"
#include "io/table/table_reader.hpp"

namespace scfree::io {

/// Opens `.npy`, `.npz`, HDF5 or Parquet by content, or raw floats by `options`, and moves from
/// `file`. For anything else it returns null and leaves `file` as it is. The table may have no
/// rows. Throws `InputError` as `open_table` does, and for a `dataset` that the format cannot have.
std::unique_ptr<TableReader> open_binary_table(InputFile& file, const TableOptions& options);

}  // namespace scfree::io
