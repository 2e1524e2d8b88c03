#include "io/binary_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "io/column_selection.hpp"
#include "io/split_over_threads.hpp"
#include "io/table_messages.hpp"

namespace scfree::io {
namespace {

/// A block of rows is checked as soon as it is read, so it must fit in a core's cache.
constexpr std::int64_t block_values = std::int64_t{32} * 1024;
/// In Fortran order a block takes one read a column; this keeps those reads from being tiny.
constexpr std::int64_t fewest_fortran_rows = 256;

/// Has no early exit, so that it compiles to vector instructions.
template <class T>
bool all_finite(std::span<T> values) {
  T outside = 0;
  for (const T value : values) {
    outside = std::abs(value) <= std::numeric_limits<T>::max() ? outside : T{1};
  }
  return outside == 0;
}

/// Consecutive rows of the file.
struct Block {
  std::int64_t first;
  std::int64_t rows;
};

/// One thread's working memory, about a block in size.
template <class T>
struct Buffers {
  std::vector<std::byte> stored;
  std::vector<T> converted;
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
        picked_(select_columns(file_, columns_, options.columns)),
        picks_whole_rows_(width() == file_columns_ &&
                          std::is_sorted(picked_.begin(), picked_.end())),
        block_rows_(std::max(block_values / file_columns_, by_column_ ? fewest_fortran_rows : 1)),
        threads_(options.threads),
        rows_before_(blocks() + 1) {
    for (std::int64_t index = 0; index < blocks(); ++index) {
      rows_before_[index + 1] = block(index).rows;
    }
    if (options.drop_missing && type_.kind == ElementType::Kind::floating) count_complete_rows();
    std::partial_sum(rows_before_.begin(), rows_before_.end(), rows_before_.begin());
    if (rows_before_.back() == 0) file_.fail(all_rows_dropped);
  }

  std::int64_t rows() const override { return rows_before_.back(); }
  std::vector<std::string> column_names() const override { return columns_.names(picked_); }
  bool holds_f32() const override {
    return type_.kind == ElementType::Kind::floating && type_.bytes == sizeof(float);
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes;
    if (const std::int64_t rest = file_.size() - offset_of(file_rows_ * file_columns_); rest > 0) {
      notes.push_back(file_.message("ignored " + count_of(rest, "byte") + " after the array"));
    }
    if (rows() < file_rows_) notes.push_back(file_.message(dropped_rows_note(rows(), file_rows_)));
    return notes;
  }

  void read(std::span<float> values) override { read_blocks(values); }
  void read(std::span<double> values) override { read_blocks(values); }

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
    std::vector<double> values(rows.rows * width());
    load_rows(rows, std::span(values), buffers);
    for (std::int64_t row = 0; row < rows.rows; ++row) {
      const auto cells = std::span(values).subspan(row * width(), width());
      if (all_finite(cells)) visit(rows.first + row, cells);
    }
  }

  void count_complete_rows() {
    split_over_threads(blocks(), threads_, [&](std::int64_t begin, std::int64_t end) {
      Buffers<double> buffers;
      for (std::int64_t index = begin; index < end; ++index) {
        std::int64_t complete = 0;
        for_complete_rows(block(index), buffers, [&](auto...) { ++complete; });
        rows_before_[index + 1] = complete;
      }
    });
  }

  /// Throws for the first value that is not finite, if any. `values` start at `first_row`.
  template <class T>
  void check_finite(std::int64_t first_row, std::span<T> values) const {
    if (all_finite(values)) return;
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

  template <class T>
  void read_complete_rows(Block rows, std::span<T> values, Buffers<double>& buffers) const {
    for_complete_rows(rows, buffers, [&](std::int64_t row, std::span<double> cells) {
      if (values.empty()) file_.fail("the file changed while it was read");
      std::copy(cells.begin(), cells.end(), values.begin());
      check_finite(row, values.first(cells.size()));
      values = values.subspan(cells.size());
    });
    if (!values.empty()) file_.fail("the file changed while it was read");
  }

  template <class T>
  void read_blocks(std::span<T> values) const {
    check_destination(values.size(), rows(), picked_.size());
    split_over_threads(blocks(), threads_, [&](std::int64_t begin, std::int64_t end) {
      Buffers<T> buffers;
      Buffers<double> exact_buffers;
      for (std::int64_t index = begin; index < end; ++index) {
        const Block source = block(index);
        const std::int64_t kept = rows_before_[index + 1] - rows_before_[index];
        const std::span<T> target = values.subspan(rows_before_[index] * width(), kept * width());
        if (kept == source.rows) {
          load_rows(source, target, buffers);
          check_finite(source.first, target);
        } else {
          read_complete_rows(source, target, exact_buffers);
        }
      }
    });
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
  int threads_;
  std::vector<std::int64_t> rows_before_;  ///< The rows delivered before each block, then in all.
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
