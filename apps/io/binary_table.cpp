#include "io/binary_table.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "io/all_finite.hpp"
#include "io/column_selection.hpp"
#include "io/npy_header.hpp"
#include "io/row_index.hpp"
#include "io/split_over_threads.hpp"
#include "io/table_messages.hpp"

namespace scfree::io {
namespace {

/// A block of rows is checked as soon as it is read, so it must fit in a core's cache.
constexpr std::int64_t block_values = std::int64_t{32} * 1024;
/// In Fortran order a block takes one read a column; this keeps those reads from being tiny.
constexpr std::int64_t fewest_fortran_rows = 256;

/// Consecutive rows of the file.
struct Block {
  std::int64_t first;
  std::int64_t rows;
};

/// One thread's working memory, about a block in size. Plain reads leave it empty.
template <class T>
struct Buffers {
  std::vector<std::byte> stored;
  std::vector<T> converted;
  std::vector<T> picked;
};

class BinaryTable final : public TableReader {
 public:
  BinaryTable(InputFile file, const ArrayLayout& layout, const TableOptions& options)
      : file_(std::move(file)),
        type_(layout.type),
        offset_(layout.offset),
        file_rows_(layout.shape[0]),
        file_columns_(layout.shape.size() == 2 ? layout.shape[1] : 1),
        by_column_(layout.fortran_order && file_rows_ > 1 && file_columns_ > 1),
        columns_{static_cast<std::size_t>(file_columns_), {}},
        picked_(select_columns(file_, columns_, {}, options).data),
        picks_whole_rows_(width() == file_columns_ &&
                          std::is_sorted(picked_.begin(), picked_.end())),
        block_rows_(std::max(block_values / file_columns_, by_column_ ? fewest_fortran_rows : 1)) {
    if (options.drop_missing && type_.kind == ElementType::Kind::floating) {
      RowIndex complete(count_complete_rows(options));
      if (complete.rows() == 0) file_.fail(all_rows_dropped);
      if (complete.rows() < file_rows_) kept_ = std::move(complete);
    }
  }

  std::int64_t rows() const override { return kept_ ? kept_->rows() : file_rows_; }
  std::vector<std::string> column_names() const override { return columns_.names(picked_); }
  bool holds_f32() const override {
    return type_.kind == ElementType::Kind::floating && type_.bytes == sizeof(float);
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes =
        array_notes(file_, {type_, {file_rows_, file_columns_}, by_column_, offset_});
    if (rows() < file_rows_) notes.push_back(file_.message(dropped_rows_note(rows(), file_rows_)));
    return notes;
  }

  void read(std::int64_t first_row, std::span<float> values) const override {
    read_range(first_row, values);
  }
  void read(std::int64_t first_row, std::span<double> values) const override {
    read_range(first_row, values);
  }

 private:
  std::int64_t width() const { return std::ssize(picked_); }
  std::int64_t blocks() const { return (file_rows_ + block_rows_ - 1) / block_rows_; }
  std::int64_t offset_of(std::int64_t element) const { return offset_ + element * type_.bytes; }
  Block block(std::int64_t index) const {
    return {index * block_rows_, std::min(block_rows_, file_rows_ - index * block_rows_)};
  }

  /// Reads consecutive elements of the file; with no copy if they are stored as `T`.
  template <class T>
  void load_elements(std::int64_t first, std::span<T> values, Buffers<T>& buffers) const {
    if (type_ == element_type_of<T>()) {
      file_.read(offset_of(first), std::as_writable_bytes(values));
      return;
    }
    buffers.stored.resize(values.size() * type_.bytes);
    file_.read(offset_of(first), buffers.stored);
    convert_elements(type_, buffers.stored, values);
  }

  /// Reads the picked columns of `rows`, unchecked.
  template <class T>
  void load_rows(Block rows, std::span<T> values, Buffers<T>& buffers) const {
    std::vector<T>& converted = buffers.converted;
    if (by_column_) {
      converted.resize(rows.rows);
      for (std::int64_t column = 0; column < width(); ++column) {
        load_elements(picked_[column] * file_rows_ + rows.first, std::span(converted), buffers);
        for (std::int64_t row = 0; row < rows.rows; ++row) {
          values[row * width() + column] = converted[row];
        }
      }
    } else if (picks_whole_rows_) {
      load_elements(rows.first * file_columns_, values, buffers);
    } else {
      converted.resize(rows.rows * file_columns_);
      load_elements(rows.first * file_columns_, std::span(converted), buffers);
      auto value = values.begin();
      for (std::int64_t row = 0; row < rows.rows; ++row) {
        for (const std::size_t column : picked_) *value++ = converted[row * file_columns_ + column];
      }
    }
  }

  /// Calls `visit(row, values)` for each of `rows` whose picked values are all finite.
  template <class Visit>
  void for_complete_rows(Block rows, Buffers<double>& buffers, const Visit& visit) const {
    std::vector<double>& values = buffers.picked;
    values.resize(rows.rows * width());
    load_rows(rows, std::span(values), buffers);
    for (std::int64_t row = 0; row < rows.rows; ++row) {
      const auto cells = std::span(values).subspan(row * width(), width());
      if (all_finite(cells)) visit(rows.first + row, cells);
    }
  }

  /// How many rows of each block are complete.
  std::vector<std::int64_t> count_complete_rows(const TableOptions& options) const {
    const CountBlocks count = [this](std::int64_t index, std::span<std::int64_t> counts) {
      Buffers<double> buffers;
      for (std::int64_t& complete : counts) {
        std::int64_t seen = 0;
        for_complete_rows(block(index++), buffers, [&](auto...) { ++seen; });
        complete = seen;
      }
    };
    if (options.share_counting) return options.share_counting(blocks(), count);

    std::vector<std::int64_t> counts(blocks());
    split_over_threads(blocks(), options.threads, [&](std::int64_t begin, std::int64_t end) {
      count(begin, std::span(counts).subspan(begin, end - begin));
    });
    return counts;
  }

  /// Throws for the first value that is not finite, if any. `values` start at `first_row`.
  template <class T>
  void check_finite(std::int64_t first_row, std::span<T> values) const {
    if (all_finite_wide(values)) return;
    const std::int64_t index =
        std::find_if(values.begin(), values.end(), [](T value) { return !std::isfinite(value); }) -
        values.begin();
    const std::int64_t row = first_row + index / width();
    const std::int64_t column = index % width();

    // Only the stored value tells an overflow from an infinity.
    Buffers<double> buffers;
    std::vector<double> stored(width());
    load_rows({row, 1}, std::span(stored), buffers);
    const std::string place = fmt::format("row {}, column {}", row + 1, picked_[column] + 1);
    const double value = stored[column];
    if (std::isfinite(value))
      file_.fail(fmt::format("{} is {}, {}", place, value, overflow_advice));
    file_.fail(fmt::format("{} is {}; {}", place, std::isnan(value) ? "NaN" : fmt::to_string(value),
                           missing_advice));
  }

  /// Fills `values` with the rows of the file from `first_row`, and checks them while in cache.
  template <class T>
  void read_consecutive_rows(std::int64_t first_row, std::span<T> values) const {
    Buffers<T> buffers;
    while (!values.empty()) {
      const Block source = {first_row, std::min(block_rows_, std::ssize(values) / width())};
      const std::span<T> target = values.first(source.rows * width());
      load_rows(source, target, buffers);
      check_finite(source.first, target);
      first_row += source.rows;
      values = values.subspan(target.size());
    }
  }

  /// Fills `values` with the complete ones of `rows`, after the first `skipped` of those.
  template <class T>
  void read_complete_rows(Block rows, std::int64_t skipped, std::span<T> values,
                          Buffers<double>& buffers) const {
    for_complete_rows(rows, buffers, [&](std::int64_t row, std::span<double> cells) {
      if (skipped-- > 0 || values.empty()) return;
      std::copy(cells.begin(), cells.end(), values.begin());
      check_finite(row, values.first(cells.size()));
      values = values.subspan(cells.size());
    });
    if (!values.empty()) file_.fail(file_changed);
  }

  template <class T>
  void read_kept_rows(const RowIndex& kept, std::int64_t first_row, std::span<T> values) const {
    Buffers<double> buffers;
    while (!values.empty()) {
      const std::int64_t index = kept.block_of(first_row);
      const std::int64_t skipped = first_row - kept.rows_before(index);
      const std::int64_t rows =
          std::min(kept.rows_in(index) - skipped, std::ssize(values) / width());
      const std::span<T> target = values.first(rows * width());
      if (kept.rows_in(index) == block(index).rows) {
        read_consecutive_rows(block(index).first + skipped, target);
      } else {
        read_complete_rows(block(index), skipped, target, buffers);
      }
      first_row += rows;
      values = values.subspan(target.size());
    }
  }

  template <class T>
  void read_range(std::int64_t first_row, std::span<T> values) const {
    check_range(first_row, std::ssize(values), rows(), width());
    if (kept_) {
      read_kept_rows(*kept_, first_row, values);
    } else {
      read_consecutive_rows(first_row, values);
    }
  }

  InputFile file_;
  ElementType type_;
  std::int64_t offset_;
  std::int64_t file_rows_;
  std::int64_t file_columns_;
  bool by_column_;
  ColumnNames columns_;
  std::vector<std::size_t> picked_;
  bool picks_whole_rows_;
  std::int64_t block_rows_;
  std::optional<RowIndex> kept_;  ///< Only if rows are dropped.
};

}  // namespace

std::unique_ptr<TableReader> open_binary_table(InputFile file, const ArrayLayout& layout,
                                               const TableOptions& options) {
  const auto& shape = layout.shape;
  if (shape.empty()) file.fail("it holds a single number (0-D); a table is 1-D or 2-D");
  if (shape.size() > 2) {
    file.fail(fmt::format("it holds a {}-D array of shape ({}); reshape it to rows and columns",
                          shape.size(), fmt::join(shape, ", ")));
  }
  if (shape.front() == 0) file.fail("the array has no rows");
  if (shape.back() == 0) file.fail("the array has no columns");
  return std::make_unique<BinaryTable>(std::move(file), layout, options);
}

}  // namespace scfree::io
