#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.hpp"

namespace scfree::io {

/// The columns of a file. Positions count from 0 here, and from 1 for the user.
struct ColumnNames {
  std::size_t count = 0;
  std::vector<std::string> header;  ///< May be shorter than `count`, and hold empty names.

  bool is_named(std::size_t column) const {
    return column < header.size() && !header[column].empty();
  }
  /// The header's name, or "column N".
  std::string name(std::size_t column) const;
  std::vector<std::string> names(std::span<const std::size_t> columns) const;
  /// For messages: `column "mass"`, or `column N`.
  std::string describe(std::size_t column) const;
};

/// The positions that a `--columns` list picks, in its order; all of them if it is empty.
/// Throws `InputError` for a column that `file` lacks or that is picked twice.
std::vector<std::size_t> select_columns(const InputFile& file, const ColumnNames& columns,
                                        std::string_view list);

}  // namespace scfree::io
