#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/binary/stored_array.hpp"
#include "io/table/column_selection.hpp"

namespace scfree::io {

/// What a binary file says about its table before any value is read.
struct TableSchema {
  SharedFile file;
  std::int64_t rows = 0;
  ColumnNames columns{};
  std::vector<Content> contents{};  ///< For each column, or empty if all hold numbers.
  /// For each column, the numbers in each of its lists, or 0 if it has none; or empty.
  std::vector<std::int64_t> list_lengths{};
  std::vector<std::string> notes{};
  std::string_view gap = "NaN";  ///< What a message calls a value that reads as NaN.
  bool may_have_gaps = true;

  std::int64_t list_length(std::size_t column) const {
    return list_lengths.empty() ? 0 : list_lengths[column];
  }
  /// The numbers that `column` gives to a row.
  std::int64_t width_of(std::size_t column) const {
    return std::max<std::int64_t>(1, list_length(column));
  }

  void add_column(std::string name, Content content, std::int64_t length = 0) {
    ++columns.count;
    columns.header.push_back(std::move(name));
    contents.push_back(content);
    list_lengths.push_back(length);
  }
};

/// One number of each row.
struct Pick {
  std::size_t column = 0;
  std::int64_t element = 0;  ///< In the column's lists, if it has any.
};

/// How rows are best loaded.
struct LoadingPlan {
  std::int64_t block_rows = 1;  ///< Few enough to be checked while they are in a core's cache.
  /// The most that may be loaded at once, where that is quicker than a block at a time.
  std::int64_t max_rows = block_rows;
};

/// The rows of a binary file, as they are: none is checked or dropped. Many threads may load at
/// once, and only rows that exist. All methods throw `InputError` for a damaged file.
class StoredTable {
 public:
  /// The usual size of a block.
  static constexpr std::int64_t block_values = std::int64_t{32} * 1024;

  virtual ~StoredTable() = default;

  virtual const TableSchema& schema() const = 0;
  virtual bool is_f32(std::size_t column) const = 0;

  /// Says, once, what `load` delivers: numbers from columns that hold them.
  virtual LoadingPlan pick(std::span<const Pick> picks) = 0;
  /// Fills `values` with whole rows. A value that is missing is NaN.
  virtual void load(std::int64_t first_row, std::span<float> values) const = 0;
  virtual void load(std::int64_t first_row, std::span<double> values) const = 0;

  /// Fills `ids` with the exact text of a column of single values, which is the same in every
  /// call. The text may not be UTF-8. A value that is missing is empty.
  virtual void load_ids(std::size_t column, std::int64_t first_row,
                        std::span<std::string> ids) const = 0;
};

}  // namespace scfree::io
