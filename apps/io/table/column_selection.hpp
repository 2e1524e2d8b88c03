#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/file/input_file.hpp"
#include "io/table/table_options.hpp"

namespace scfree::io {

/// Each costs some dozens of bytes beside its cells, however few those are.
inline constexpr std::size_t max_table_columns = std::size_t{1} << 24;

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

/// What a column holds. Unless the user picks columns, only the first two can be data.
enum class Content : std::uint8_t {
  numbers,
  integers,
  text,
  empty,
  row_index,
  named_index,  ///< Numbers that the file declares to be its index.
  times,        ///< Dates, times and durations, by their stored type.
  nested,       ///< Anything but single values and lists of numbers.
};

struct Selection {
  std::vector<std::size_t> data;  ///< At least one, in the order asked for.
  std::optional<std::size_t> id;
  std::vector<std::string> notes;  ///< On what is left out unasked.
};

/// Applies `columns`, `names`, `exclude` and `id` of `options`. There is one of `contents` for each
/// column, or none if all hold numbers. The caller checks the cells of a column that the user
/// picks. Throws `InputError` for a column that `file` lacks or that is picked twice, or if none is
/// left.
Selection select_columns(const InputFile& file, const ColumnNames& columns,
                         std::span<const Content> contents, const TableOptions& options);

}  // namespace scfree::io
