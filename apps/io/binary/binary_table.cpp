#include "io/binary/binary_table.hpp"

#include <utility>

#include "io/binary/array_table.hpp"
#include "io/binary/checked_table.hpp"
#include "io/binary/formats.hpp"
#include "io/binary/npy_header.hpp"
#include "io/file/extension.hpp"

namespace scfree::io {

std::unique_ptr<TableReader> open_binary_table(InputFile& file, const TableOptions& options) {
  std::optional<Stored> stored = open_stored(file, options);
  if (!stored) {
    if (extension_of(file.name()) == ".npy") file.fail(lacks_npy_signature);
    return nullptr;
  }
  if (auto* const array = std::get_if<StoredArray>(&*stored)) stored = table_of(std::move(*array));
  return check_table(std::get<std::unique_ptr<StoredTable>>(std::move(*stored)), options);
}

}  // namespace scfree::io
