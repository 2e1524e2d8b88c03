// Parquet, through the column readers of Apache Arrow.
#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <arrow/type.h>
#include <fcntl.h>

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/binary/formats.hpp"
#include "io/binary/parquet/cursors.hpp"
#include "io/unicode.hpp"

namespace scfree::io::parquet_format {
namespace {

/// Each call of a decoder should have at least this many values to work on.
constexpr std::int64_t fewest_values_at_once = 256;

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
  parquet::ReaderProperties properties(arrow::system_memory_pool());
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
        threads_(threads),
        columns_(describe_columns(*file_.reader->metadata())),
        schema_{.file = input, .rows = file_.groups.rows(), .gap = "null or NaN"} {
    if (columns_.empty()) input->fail("it has no columns");
    for (Column& column : columns_) {
      if (column.is_list && column.list_length <= 0) measure_lists(column);
      schema_.add_column(column.name, column.content, column.list_length);
    }
  }

  const TableSchema& schema() const override { return schema_; }
  bool is_f32(std::size_t column) const override {
    return columns_[column].type->id() == arrow::Type::FLOAT;
  }

  std::int64_t pick(std::span<const Pick> picks) override {
    std::map<std::size_t, std::size_t> sources;
    std::vector<const Column*> decoded;
    std::vector<Values> empty;
    std::int64_t decoded_width = 0;
    for (const auto [column, element] : picks) {
      const auto [source, is_new] = sources.try_emplace(column, decoded.size());
      if (is_new) {
        decoded.push_back(&columns_[column]);
        empty.push_back(is_f32(column) ? Values(std::vector<float>()) : std::vector<double>());
        decoded_width += schema_.width_of(column);
      }
      if (runs_.empty() || runs_.back().source != source->second ||
          runs_.back().element + runs_.back().count != element)
        runs_.push_back({source->second, schema_.width_of(column), element, width_, 0});
      ++runs_.back().count;
      ++width_;
    }
    const std::int64_t values = std::max(block_values, fewest_values_at_once * std::ssize(decoded));
    block_rows_ = std::max<std::int64_t>(1, values / decoded_width);
    data_ = std::make_unique<Cursors>(file_, std::move(decoded), std::move(empty), block_rows_,
                                      threads_);
    return block_rows_;
  }

  void load(std::int64_t first_row, std::span<float> values) const override {
    load_rows(first_row, values);
  }
  void load(std::int64_t first_row, std::span<double> values) const override {
    load_rows(first_row, values);
  }

  void load_ids(std::size_t column, std::int64_t first_row,
                std::span<std::string> ids) const override {
    std::call_once(ids_are_open_, [&] {
      ids_ = std::make_unique<Cursors>(file_, std::vector{&columns_[column]},
                                       std::vector<Values>{std::vector<std::string>()}, block_rows_,
                                       threads_);
    });
    const auto copy = [&](const Block& block, std::int64_t first, std::int64_t end) {
      const auto& decoded = std::get<std::vector<std::string>>(block.columns[0]);
      std::copy_n(&decoded[first - block.first], end - first, &ids[first - first_row]);
    };
    with_named_errors(*file_.input,
                      [&] { ids_->read(first_row, first_row + std::ssize(ids), copy); });
  }

 private:
  /// Numbers that are neighbours both in a decoded column and in a loaded row.
  struct Run {
    std::size_t source;  ///< Among the decoded columns.
    std::int64_t source_width;
    std::int64_t element;
    std::int64_t place;  ///< In a loaded row.
    std::int64_t count;
  };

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

  template <class From, class To>
  void copy_run(const Run& run, const From* from, To* to, std::int64_t rows) const {
    if (run.count == 1) {
      for (std::int64_t row = 0; row < rows; ++row)
        to[row * width_] = static_cast<To>(from[row * run.source_width]);
    } else {
      for (std::int64_t row = 0; row < rows; ++row)
        std::copy_n(from + row * run.source_width, run.count, to + row * width_);
    }
  }

  template <class T>
  void load_rows(std::int64_t first_row, std::span<T> values) const {
    const auto copy = [&](const Block& block, std::int64_t first, std::int64_t end) {
      for (const Run& run : runs_) {
        const std::int64_t from = (first - block.first) * run.source_width + run.element;
        T* const to = &values[(first - first_row) * width_ + run.place];
        const Values& source = block.columns[run.source];
        if (const auto* const floats = std::get_if<std::vector<float>>(&source)) {
          copy_run(run, floats->data() + from, to, end - first);
        } else {
          copy_run(run, std::get<std::vector<double>>(source).data() + from, to, end - first);
        }
      }
    };
    with_named_errors(*file_.input, [&] {
      data_->read(first_row, first_row + std::ssize(values) / width_, copy);
    });
  }

  ParquetFile file_;
  int threads_;
  std::vector<Column> columns_;
  TableSchema schema_;
  std::vector<Run> runs_;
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
