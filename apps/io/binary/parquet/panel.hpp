#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "io/binary/parquet/decoder.hpp"
#include "io/binary/stored_table.hpp"

namespace scfree::io::parquet_format {

/// Columns that are decoded side by side, and the places of their numbers in a loaded row.
class Panel {
 public:
  /// Takes the `picks` from `begin` to `end`. `columns` outlast this.
  Panel(std::span<const Column> columns, std::span<const Pick> picks, std::int64_t begin,
        std::int64_t end);

  /// Fills this panel's part of `values`: the rows from `first_row`, which are in one row group.
  template <class T>
  void load(const ParquetFile& file, std::int64_t first_row, std::span<T> values) const;

 private:
  /// Some rows of each column.
  using Block = std::vector<std::variant<std::vector<float>, std::vector<double>>>;

  /// Numbers that are neighbours in a loaded row: elements of one column's lists, or the values
  /// of columns of one type that are neighbours in the panel too.
  struct Run {
    std::size_t source;  ///< The first of those columns.
    std::int64_t element;
    std::int64_t place;  ///< In a loaded row.
    std::int64_t count = 1;
  };

  bool extends(const Run& run, std::size_t source, std::int64_t element) const;
  template <class From, class To>
  void copy_run(const Run& run, const Block& block, std::int64_t first, std::int64_t end,
                To* to) const;

  std::int64_t row_width_;
  std::vector<const Column*> columns_;
  std::int64_t block_rows_ = 1;
  std::vector<Run> runs_;
};

}  // namespace scfree::io::parquet_format
