#include "io/binary/array_table.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace scfree::io {
namespace {

/// In Fortran order a block takes one read a column; this keeps those reads from being tiny.
constexpr std::int64_t fewest_fortran_rows = 256;

class ArrayTable final : public StoredTable {
 public:
  explicit ArrayTable(StoredArray array)
      : array_(std::move(array)),
        rows_(array_.layout.shape[0]),
        columns_(array_.layout.shape.size() == 2 ? array_.layout.shape[1] : 1),
        by_column_(array_.layout.fortran_order && rows_ > 1 && columns_ > 1),
        block_rows_(std::max(block_values / columns_, by_column_ ? fewest_fortran_rows : 1)),
        schema_{.file = array_.file,
                .rows = rows_,
                .columns = {static_cast<std::size_t>(columns_), {}},
                .notes = array_.notes,
                .gap = array_.gap,
                .may_have_gaps = array_.layout.type.kind == ElementType::Kind::floating} {}

  const TableSchema& schema() const override { return schema_; }
  bool is_f32(std::size_t /*column*/) const override { return array_.holds_f32(); }

  LoadingPlan pick(std::span<const Pick> picks) override {
    for (const Pick& one : picks) picked_.push_back(static_cast<std::int64_t>(one.column));
    picks_whole_rows_ = std::ssize(picked_) == columns_ && std::ranges::is_sorted(picked_);
    return {block_rows_};
  }

  void load(std::int64_t first_row, std::span<float> values) const override {
    load_rows(first_row, values);
  }
  void load(std::int64_t first_row, std::span<double> values) const override {
    load_rows(first_row, values);
  }

  void load_ids(std::size_t column, std::int64_t first_row,
                std::span<std::string> ids) const override {
    const ElementType type = array_.layout.type;
    const std::int64_t step = by_column_ ? 1 : columns_;
    const std::int64_t top = static_cast<std::int64_t>(column) * (by_column_ ? rows_ : 1);
    std::vector<std::byte> stored(((ids.size() - 1) * step + 1) * type.bytes);
    array_.read(array_.layout.offset + (top + first_row * step) * type.bytes, stored);
    for (std::size_t row = 0; row < ids.size(); ++row)
      ids[row] = format_element(type, &stored[row * step * type.bytes]);
  }

 private:
  template <class T>
  void load_rows(std::int64_t first_row, std::span<T> values) const {
    if (picks_whole_rows_ && !by_column_) return array_.load(first_row * columns_, values);

    const std::int64_t width = std::ssize(picked_);
    const std::int64_t rows = std::ssize(values) / width;
    const std::size_t size = by_column_ ? rows : rows * columns_;
    const auto stored = std::make_unique_for_overwrite<T[]>(size);
    if (by_column_) {
      for (std::int64_t column = 0; column < width; ++column) {
        array_.load(picked_[column] * rows_ + first_row, std::span(stored.get(), size));
        for (std::int64_t row = 0; row < rows; ++row) values[row * width + column] = stored[row];
      }
    } else {
      array_.load(first_row * columns_, std::span(stored.get(), size));
      auto value = values.begin();
      for (std::int64_t row = 0; row < rows; ++row) {
        for (const std::int64_t column : picked_) *value++ = stored[row * columns_ + column];
      }
    }
  }

  StoredArray array_;
  std::int64_t rows_;
  std::int64_t columns_;
  bool by_column_;
  std::int64_t block_rows_;
  TableSchema schema_;
  std::vector<std::int64_t> picked_;
  bool picks_whole_rows_ = false;
};

}  // namespace

std::unique_ptr<StoredTable> table_of(StoredArray array) {
  const InputFile& file = *array.file;
  const std::vector<std::int64_t>& shape = array.layout.shape;
  if (shape.empty()) file.fail("it holds a single number (0-D); a table is 1-D or 2-D");
  if (shape.size() > 2) {
    file.fail(fmt::format("it holds a {}-D array of shape ({}); reshape it to rows and columns",
                          shape.size(), fmt::join(shape, ", ")));
  }
  if (shape.size() == 2 && shape[1] == 0) file.fail("the array has no columns");
  if (shape.size() == 2 && std::cmp_greater(shape[1], max_table_columns)) {
    file.fail(fmt::format("the array has {} columns, and the most is {}; save its transpose",
                          shape[1], max_table_columns));
  }
  return std::make_unique<ArrayTable>(std::move(array));
}

}  // namespace scfree::io
