#include "io/binary_table.hpp"

#include <utility>

#include "io/binary/array_table.hpp"
#include "io/binary/checked_table.hpp"
#include "io/binary/dataset_choice.hpp"
#include "io/binary/flat_files.hpp"
#include "io/extension.hpp"
#include "io/npy_header.hpp"

namespace scfree::io {

std::unique_ptr<TableReader> open_binary_table(InputFile& file, const TableOptions& options) {
  const auto take = [&] { return std::make_shared<const InputFile>(std::move(file)); };
  if (is_npy(file) || (options.raw.empty() && extension_of(file.name()) == ".npy")) {
    if (!options.raw.empty())
      file.fail("this is a .npy file, which states its own shape; leave out --raw");
    return check_table(table_of(open_npy(take(), options.dataset)), options);
  }
  refuse_dataset(file, options.dataset);
  if (options.raw.empty()) return nullptr;
  return check_table(table_of(open_raw(take(), options.raw)), options);
}

}  // namespace scfree::io
