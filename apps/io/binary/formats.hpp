#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "io/binary/stored_array.hpp"
#include "io/binary/stored_table.hpp"
#include "io/table/table_options.hpp"

namespace scfree::io {

/// What a binary file holds: an array, or columns that each have a name and a type.
using Stored = std::variant<StoredArray, std::unique_ptr<StoredTable>>;

/// Opens `.npy`, `.npz`, HDF5 or Parquet by content, or raw floats by `options`, and moves from
/// `file`. For anything else it returns nothing and leaves `file` as it is. Throws `InputError`
/// with the cause, and `Error` if a format's library cannot be loaded.
std::optional<Stored> open_stored(InputFile& file, const TableOptions& options);

/// Each format's library takes milliseconds to load, so the code that calls it is a module, which
/// is loaded for the first such file.
using OpenStored = Stored(const SharedFile& file, const TableOptions& options);

}  // namespace scfree::io

/// The one symbol of a module.
extern "C" [[gnu::visibility("default")]] scfree::io::OpenStored* const scfree_open_stored;
