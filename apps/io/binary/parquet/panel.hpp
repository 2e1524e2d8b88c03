#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/binary/parquet/cursors.hpp"
#include "io/binary/stored_table.hpp"

namespace scfree::io::parquet_format {

/// Columns that are decoded side by side, and the places of their numbers in a loaded row.
class Panel {
 public:
  /// Takes the `picks` from `begin` to `end`. `columns` outlast this.
  Panel(std::span<const Column> columns, std::span<const Pick> picks, std::int64_t begin,
        std::int64_t end);

  const Projection& projection() const { return projection_; }

  /// Fills this panel's part of `values`, the rows from `first_row`. `cursors` have its projection.
  template <class T>
  void load(Cursors& cursors, std::int64_t first_row, std::span<T> values) const;

 private:
  /// Numbers that are neighbours in a loaded row: elements of one column's lists, or the values
  /// of columns of one type that are neighbours in the projection too.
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
  Projection projection_;
  std::vector<Run> runs_;
};

}  // namespace scfree::io::parquet_format
