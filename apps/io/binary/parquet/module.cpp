// Parquet, through the column readers of Apache Arrow.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/binary/formats.hpp"
#include "io/binary/parquet/panel.hpp"
#include "io/binary/slab_cache.hpp"
#include "io/file/unicode.hpp"

namespace scfree::io::parquet_format {
namespace {

/// Each column that is being decoded holds a page and a dictionary, so a wide table is decoded this
/// many columns at a time.
constexpr int panel_columns = 32;
/// A slab starts by decoding those, so it should have about this many values of each column.
constexpr std::int64_t slab_column_values = std::int64_t{256} * 1024;
constexpr std::int64_t fewest_slab_values = std::int64_t{1} << 20;
constexpr std::int64_t max_slab_values = std::int64_t{8} << 20;

/// Returns what `action` does, with whatever Arrow throws as an `InputError`.
template <class Action>
auto with_named_errors(const InputFile& file, const Action& action) {
  try {
    return action();
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    file.fail(fmt::format("cannot read it as Parquet; it may be damaged or cut short: {}",
                          valid_utf8(cause.substr(0, cause.find('\n')))));
  }
}

class ParquetTable final : public StoredTable {
 public:
  ParquetTable(const SharedFile& input, int threads)
      : file_(input),
        columns_(describe_columns(*file_.metadata)),
        schema_{.file = input, .rows = file_.groups.rows(), .gap = "null or NaN"},
        floats_(threads),
        doubles_(threads),
        ids_(threads) {
    if (columns_.empty()) input->fail("it has no columns");
    for (Column& column : columns_) {
      if (column.is_list && column.list_length <= 0) measure_lists(column);
      schema_.add_column(column.name, column.content, column.list_length);
    }
  }

  const TableSchema& schema() const override { return schema_; }
  bool is_f32(std::size_t column) const override { return columns_[column].is_f32(); }

  LoadingPlan pick(std::span<const Pick> picks) override {
    width_ = std::ssize(picks);
    std::int64_t columns = 0;
    for (std::int64_t begin = 0, end = 0; begin < width_; begin = end) {
      for (int taken = 0; taken < panel_columns && end < width_; ++taken, ++columns) {
        const std::size_t current = picks[end].column;
        while (end < width_ && picks[end].column == current) ++end;
      }
      panels_.emplace_back(columns_, picks, begin, end);
    }
    are_f32_ = std::ranges::all_of(picks, [&](Pick one) { return is_f32(one.column); });
    const std::int64_t values =
        std::clamp(columns * slab_column_values, fewest_slab_values, max_slab_values);
    slab_rows_ = std::max<std::int64_t>(1, values / width_);
    return {std::max<std::int64_t>(1, block_values / width_), schema_.rows};
  }

  void load(std::int64_t first_row, std::span<float> values) const override {
    load_rows(first_row, values);
  }
  void load(std::int64_t first_row, std::span<double> values) const override {
    load_rows(first_row, values);
  }

  void load_ids(std::size_t column, std::int64_t first_row,
                std::span<std::string> ids) const override {
    const auto decode = [this, column](std::int64_t row, std::span<std::string> some) {
      open_decoder(file_, columns_[column], row)->read(some);
    };
    with_named_errors(*file_.input, [&] {
      copy_from_slabs(ids_, slab_column_values, 1, decode, first_row, ids);
    });
  }

 private:
  /// Plain lists take the length of the first, and the decoder holds the others to it.
  void measure_lists(Column& column) const {
    column.list_length = 0;
    for (std::int64_t row = 0; row < schema_.rows; row = end_of_group(row)) {
      column.list_length = open_decoder(file_, column, row)->measure_lists();
      if (column.list_length > 0) return;
    }
    if (schema_.rows > 0) column.content = Content::empty;
  }

  std::int64_t end_of_group(std::int64_t row) const {
    return file_.groups.rows_before(file_.groups.block_of(row) + 1);
  }

  template <class T>
  void decode_rows(std::int64_t row, std::span<T> values) const {
    while (!values.empty()) {
      const std::int64_t rows = std::min(end_of_group(row) - row, std::ssize(values) / width_);
      for (const Panel& panel : panels_) panel.load(file_, row, values.first(rows * width_));
      row += rows;
      values = values.subspan(rows * width_);
    }
  }

  /// Slabs divide each row group from its start. `decode(row, values)` fills one.
  template <class Kept, class Decode, class T>
  void copy_from_slabs(const SlabCache<Kept>& cache, std::int64_t slab_rows, std::int64_t width,
                       const Decode& decode, std::int64_t row, std::span<T> values) const {
    while (!values.empty()) {
      const std::int64_t first =
          row - (row - file_.groups.rows_before(file_.groups.block_of(row))) % slab_rows;
      const std::int64_t end = std::min(first + slab_rows, end_of_group(row));
      const auto slab = cache.get(first, [=] {
        std::vector<Kept> decoded((end - first) * width);
        decode(first, std::span(decoded));
        return decoded;
      });
      const std::int64_t count = std::min((end - row) * width, std::ssize(values));
      std::copy_n(slab->begin() + (row - first) * width, count, values.begin());
      row += count / width;
      values = values.subspan(count);
    }
  }

  template <class T>
  void load_rows(std::int64_t row, std::span<T> values) const {
    const auto decode = [this](std::int64_t first, auto some) { this->decode_rows(first, some); };
    with_named_errors(*file_.input, [&] {
      if (std::ssize(values) >= slab_rows_ * width_) return decode(row, values);
      if (are_f32_) return copy_from_slabs(floats_, slab_rows_, width_, decode, row, values);
      copy_from_slabs(doubles_, slab_rows_, width_, decode, row, values);
    });
  }

  ParquetFile file_;
  std::vector<Column> columns_;
  TableSchema schema_;
  std::vector<Panel> panels_;
  std::int64_t width_ = 0;
  std::int64_t slab_rows_ = 1;
  bool are_f32_ = false;
  SlabCache<float> floats_;
  SlabCache<double> doubles_;
  SlabCache<std::string> ids_;
};

Stored open(const SharedFile& file, const TableOptions& options) {
  return with_named_errors(*file,
                           [&] { return std::make_unique<ParquetTable>(file, options.threads); });
}

}  // namespace
}  // namespace scfree::io::parquet_format

scfree::io::OpenStored* const scfree_open_stored = scfree::io::parquet_format::open;
