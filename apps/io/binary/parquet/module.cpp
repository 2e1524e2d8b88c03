// Parquet, through the column readers of Apache Arrow.
#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <arrow/type.h>
#include <fcntl.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/binary/formats.hpp"
#include "io/binary/parquet/panel.hpp"
#include "io/unicode.hpp"

namespace scfree::io::parquet_format {
namespace {

/// Each column that is being decoded holds a page and a dictionary, so a long range of a wide table
/// is decoded this many columns at a time.
constexpr int panel_columns = 32;
/// What a column's page, packed and unpacked, and its dictionary take at the writers' defaults.
constexpr double usual_decoder_bytes = 3 << 20;
/// Cursors may hold this much together, or else as much as the table's own size.
constexpr double granted_bytes = 1 << 30;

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

ParquetFile open_file(const SharedFile& input) {
  parquet::ReaderProperties properties(arrow::default_memory_pool());
  properties.enable_buffered_stream();  // A page at a time, not a whole column of a row group.
  properties.set_page_checksum_verification(true);
  PARQUET_ASSIGN_OR_THROW(const auto source, arrow::io::ReadableFile::Open(
                                                 ::fcntl(input->descriptor(), F_DUPFD_CLOEXEC, 0),
                                                 properties.memory_pool()));
  ParquetFile file{input, parquet::ParquetFileReader::Open(source, properties)};

  const auto metadata = file.reader->metadata();
  std::vector<std::int64_t> rows;
  std::int64_t unseen = metadata->num_rows();
  for (int group = 0; group < metadata->num_row_groups() && unseen >= 0; ++group) {
    rows.push_back(metadata->RowGroup(group)->num_rows());
    unseen = rows.back() < 0 ? -1 : unseen - rows.back();
  }
  if (unseen != 0 || metadata->num_rows() > std::int64_t{1} << 56)
    throw parquet::ParquetException("its row groups do not add up to its rows");
  file.groups = RowIndex(rows);
  return file;
}

class ParquetTable final : public StoredTable {
 public:
  ParquetTable(const SharedFile& input, int threads)
      : file_(open_file(input)),
        threads_(std::max(1, threads)),
        columns_(describe_columns(*file_.reader->metadata())),
        schema_{.file = input, .rows = file_.groups.rows(), .gap = "null or NaN"} {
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
    for (std::int64_t begin = 0, end = 0; begin < width_; begin = end) {
      for (int column = 0; column < panel_columns && end < width_; ++column) {
        const std::size_t current = picks[end].column;
        while (end < width_ && picks[end].column == current) ++end;
      }
      panels_.emplace_back(columns_, picks, begin, end);
    }
    all_ = std::make_unique<Panel>(columns_, picks, 0, width_);
    const std::int64_t readers = affordable_cursors(all_->projection());
    data_ = std::make_unique<Cursors>(file_, all_->projection(),
                                      std::min<std::int64_t>(readers, threads_ + 2));
    block_rows_ = all_->projection().block_rows;
    return {block_rows_, panels_.size() > 1 ? schema_.rows : block_rows_, readers};
  }

  void load(std::int64_t first_row, std::span<float> values) const override {
    with_named_errors(*file_.input, [&] { load_in_groups(first_row, values); });
  }
  void load(std::int64_t first_row, std::span<double> values) const override {
    with_named_errors(*file_.input, [&] { load_in_groups(first_row, values); });
  }

  void load_ids(std::size_t column, std::int64_t first_row,
                std::span<std::string> ids) const override {
    std::call_once(ids_are_open_, [&] {
      ids_ = std::make_unique<Cursors>(
          file_, Projection{{&columns_[column]}, {std::vector<std::string>()}, block_rows_},
          threads_ + 2);
    });
    const auto copy = [&](const Block& block, std::int64_t first, std::int64_t end) {
      const auto& decoded = std::get<std::vector<std::string>>(block.columns[0]);
      std::copy_n(&decoded[first - block.first], end - first, &ids[first - first_row]);
    };
    with_named_errors(*file_.input,
                      [&] { ids_->read(first_row, first_row + std::ssize(ids), copy); });
  }

 private:
  /// Plain lists take the length of the first, and the decoder holds the others to it.
  void measure_lists(Column& column) const {
    column.list_length = 0;
    for (int group = 0; group < file_.reader->metadata()->num_row_groups(); ++group) {
      if (file_.groups.rows_in(group) == 0) continue;
      column.list_length =
          open_decoder(*file_.input, *file_.reader->RowGroup(group), 0, column)->measure_lists();
      if (column.list_length > 0) return;
    }
    if (schema_.rows > 0) column.content = Content::empty;
  }

  std::int64_t affordable_cursors(const Projection& projection) const {
    if (schema_.rows == 0) return 1;
    const int first = static_cast<int>(file_.groups.block_of(0));
    const auto group = file_.reader->metadata()->RowGroup(first);
    double cursor_bytes = 1;
    for (const Column* const column : projection.columns) {
      if (column->range) continue;
      const auto bytes =
          static_cast<double>(group->ColumnChunk(column->leaf)->total_uncompressed_size());
      cursor_bytes += std::clamp(2 * bytes, 0.0, usual_decoder_bytes);
    }
    const double budget = std::max(granted_bytes, static_cast<double>(file_.input->size()));
    return std::max<std::int64_t>(1, std::llround(budget / cursor_bytes));
  }

  template <class T>
  void load_in_groups(std::int64_t row, std::span<T> values) const {
    while (!values.empty()) {
      const std::int64_t group = file_.groups.block_of(row);
      const std::int64_t rows =
          std::min(file_.groups.rows_before(group + 1) - row, std::ssize(values) / width_);
      const std::span<T> part = values.first(rows * width_);
      // A panel starts at the top of the row group, which pays only for a thread's share of it.
      const bool is_long = std::ssize(values) / width_ > block_rows_ &&
                           rows >= file_.groups.rows_in(group) / (2 * threads_);
      if (panels_.size() > 1 && is_long) {
        for (const Panel& panel : panels_) {
          Cursors once(file_, panel.projection(), 0);
          panel.load(once, row, part);
        }
      } else {
        all_->load(*data_, row, part);
      }
      row += rows;
      values = values.subspan(part.size());
    }
  }

  ParquetFile file_;
  std::int64_t threads_;
  std::vector<Column> columns_;
  TableSchema schema_;
  std::vector<Panel> panels_;
  std::unique_ptr<Panel> all_;
  std::int64_t width_ = 0;
  std::int64_t block_rows_ = 1;
  std::unique_ptr<Cursors> data_;
  mutable std::once_flag ids_are_open_;
  mutable std::unique_ptr<Cursors> ids_;
};

Stored open(const SharedFile& file, const TableOptions& options) {
  return with_named_errors(*file,
                           [&] { return std::make_unique<ParquetTable>(file, options.threads); });
}

}  // namespace
}  // namespace scfree::io::parquet_format

scfree::io::OpenStored* const scfree_open_stored = scfree::io::parquet_format::open;
