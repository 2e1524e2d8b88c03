#include "io/binary/parquet/decoder.hpp"

#include <parquet/column_reader.h>

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "io/binary/parquet/page_stream.hpp"
#include "io/binary/parquet/values.hpp"
#include "io/file/unicode.hpp"

// Parquet stores a pair of levels for each value, null, or list without elements. The definition
// level tells those apart, and the repetition level is 0 where a row starts.

namespace scfree::io::parquet_format {
namespace {

constexpr std::int64_t max_levels = 4096;

template <class T>
T missing() {
  if constexpr (std::is_floating_point_v<T>) return std::numeric_limits<T>::quiet_NaN();
  return T{};
}

template <class Physical>
class TypedDecoder final : public Decoder {
  using Stored = typename Physical::c_type;

  /// Levels from one page. It lives on the stack, where all columns share it.
  struct Batch {
    std::int64_t levels;
    std::int64_t present;
    std::int16_t definition[max_levels];
    std::int16_t repetition[max_levels];
  };

 public:
  TypedDecoder(const ParquetFile& file, const Column& column, std::int64_t row)
      : file_(file),
        column_(column),
        descriptor_(*file.metadata->schema()->Column(column.leaf)),
        meaning_(column.type, descriptor_),
        width_(column.width()) {
    const std::int64_t index = file.groups.block_of(row);
    row_ = file.groups.rows_before(index);
    end_row_ = file.groups.rows_before(index + 1);
    next_page_ = {row_, 0};
    const auto group = file.metadata->RowGroup(static_cast<int>(index));
    const auto chunk = group->ColumnChunk(column.leaf);
    is_regular_ =
        chunk->num_values() % width_ == 0 && chunk->num_values() / width_ == end_row_ - row_;
    if (!is_regular_ && !column.is_list) fail_as_uneven();

    stream_ = std::make_shared<PageStream>(*file.input, *chunk);
    std::unique_ptr<parquet::PageReader> pages = read_pages(file, column.leaf, *chunk, stream_);
    pages->set_data_page_filter(std::bind_front(&TypedDecoder::skips_page, this));
    reader_ = std::static_pointer_cast<parquet::TypedColumnReader<Physical>>(
        parquet::ColumnReader::Make(&descriptor_, std::move(pages)));
    if (row > row_) go_to(row);
  }

  void read(std::span<float> values) override { read_rows(values); }
  void read(std::span<double> values) override { read_rows(values); }
  void read(std::span<std::string> values) override { read_rows(values); }

  std::int64_t measure_lists() override {
    Batch batch;
    Stored stored[max_levels];
    std::int64_t length = 0;
    while (reader_->HasNext()) {
      read_batch(max_levels, batch, stored);
      for (std::int64_t level = 0; level < batch.levels; ++level) {
        if (length > 0 && batch.repetition[level] == 0) return length;
        if (batch.definition[level] >= column_.element_level) ++length;
      }
    }
    return length;
  }

 private:
  void go_to(std::int64_t row) {
    if (const auto known = file_.pages.find(column_.leaf, row);
        known && known->place > next_page_) {
      jump_ = known->offset;
      next_page_ = known->place;
    }
    if (is_regular_) {
      levels_to_skip_ = (row - next_page_.first) * width_ - next_page_.second;
      if (!reader_->HasNext() || reader_->Skip(levels_to_skip_) != levels_to_skip_)
        fail_as_uneven();
      levels_to_skip_ = 0;
      row_ = row;
    } else {
      std::vector<float> unwanted(width_);
      for (row_ = next_page_.first; row_ < row;) read_rows(std::span(unwanted));
    }
  }

  /// Arrow asks this of each page of data, which come after the dictionary.
  bool skips_page(const parquet::DataPageStats& page) {
    if (jump_) {
      stream_->skip_page(std::exchange(jump_, std::nullopt));
      return true;
    }
    if (!is_regular_) {
      if (element_ == 0) file_.pages.add(column_.leaf, {{row_, 0}, stream_->page_offset()});
      return false;
    }
    if (next_page_.first < end_row_)
      file_.pages.add(column_.leaf, {next_page_, stream_->page_offset()});
    const std::int64_t elements = next_page_.second + page.num_values;
    next_page_ = {next_page_.first + elements / width_, elements % width_};
    if (page.num_values > levels_to_skip_) return false;
    levels_to_skip_ -= page.num_values;
    stream_->skip_page();
    return true;
  }

  [[noreturn]] void fail_as_uneven() const {
    if (!column_.is_list)
      throw parquet::ParquetException("a column has too few or too many values");
    file_.input->fail(fmt::format(
        "the lists of column {} differ in length: row {} does not have {} numbers; leave it out "
        "with --exclude",
        quote(column_.name), row_ + 1, width_));
  }

  void read_batch(std::int64_t most, Batch& batch, Stored* stored) {
    batch.levels = reader_->ReadBatch(std::min(most, max_levels), batch.definition,
                                      batch.repetition, stored, &batch.present);
    if (batch.levels == 0) fail_as_uneven();
  }

  /// Reads some of `values`, one for each level.
  template <class T>
  void read_some(std::span<T> values, Batch& batch) {
    if constexpr (std::is_same_v<T, Stored>) {
      read_batch(std::ssize(values), batch, values.data());
    } else {
      Stored stored[max_levels];
      read_batch(std::ssize(values), batch, stored);
      for (std::int64_t i = 0; i < batch.present; ++i) {
        if constexpr (std::is_same_v<T, std::string>) {
          values[i] = meaning_.text(stored[i]);
        } else if constexpr (!std::is_same_v<Stored, parquet::Int96>) {
          values[i] = static_cast<T>(meaning_.number(stored[i]));
        }
      }
    }
    const std::int16_t defined = descriptor_.max_definition_level();
    for (std::int64_t level = batch.levels, present = batch.present; level > present;) {
      --level;
      values[level] =
          batch.definition[level] == defined ? std::move(values[--present]) : missing<T>();
    }
  }

  /// Moves on by the levels of `batch`, and checks that rows start just where they should.
  void advance(const Batch& batch) {
    if (!column_.is_list) return void(row_ += batch.levels);
    for (std::int64_t level = 0; level < batch.levels;) {
      if (element_ == 0 && batch.repetition[level] != 0) {
        --row_;
        fail_as_uneven();
      }
      const std::int64_t end = std::min(batch.levels, level + width_ - element_);
      std::int16_t continues = 1;
      for (std::int64_t i = element_ == 0 ? level + 1 : level; i < end; ++i)
        continues &= batch.repetition[i];
      if (continues == 0) fail_as_uneven();
      element_ += end - level;
      level = end;
      if (element_ == width_) end_row();
    }
  }

  void end_row() {
    element_ = 0;
    if (row_ + 1 == end_row_ && reader_->HasNext()) fail_as_uneven();
    ++row_;
  }

  template <class T>
  void read_levels(std::span<T> values, Batch& batch) {
    for (; !values.empty(); values = values.subspan(batch.levels)) {
      read_some(values, batch);
      advance(batch);
    }
  }

  template <class T>
  void read_rows(std::span<T> values) {
    Batch batch;
    if (is_regular_) return read_levels(values, batch);
    for (; !values.empty(); values = values.subspan(width_)) {
      read_levels(values.first(1), batch);
      if (batch.definition[0] >= column_.element_level) {
        read_levels(values.subspan(1, width_ - 1), batch);
      } else if (width_ > 1) {
        std::ranges::fill(values.first(width_), missing<T>());
        end_row();
      }
    }
  }

  const ParquetFile& file_;
  const Column& column_;
  const parquet::ColumnDescriptor& descriptor_;
  Meaning meaning_;
  std::int64_t width_;
  bool is_regular_ = false;  ///< The levels are as many as if every row had `width_`.
  std::int64_t row_ = 0;
  std::int64_t end_row_ = 0;
  std::int64_t element_ = 0;
  Place next_page_;  ///< Kept up only if the column is regular.
  std::optional<std::int64_t>
      jump_;  ///< The offset of the first page to read, until it is reached.
  std::shared_ptr<PageStream> stream_;
  std::int64_t levels_to_skip_ = 0;
  std::shared_ptr<parquet::TypedColumnReader<Physical>> reader_;
};

class RangeDecoder final : public Decoder {
 public:
  RangeDecoder(RangeIndex range, std::int64_t row) : range_(range), row_(row) {}

  void read(std::span<float> values) override {
    for (float& value : values) value = static_cast<float>(next());
  }
  void read(std::span<double> values) override {
    for (double& value : values) value = static_cast<double>(next());
  }
  void read(std::span<std::string> values) override {
    for (std::string& value : values) value = fmt::to_string(next());
  }
  std::int64_t measure_lists() override { return 0; }

 private:
  /// Unsigned, since only the sum is sure to fit.
  std::int64_t next() { return static_cast<std::int64_t>(range_.start + range_.step * row_++); }

  RangeIndex range_;
  std::uint64_t row_;
};

}  // namespace

std::unique_ptr<Decoder> open_decoder(const ParquetFile& file, const Column& column,
                                      std::int64_t row) {
  if (column.range) return std::make_unique<RangeDecoder>(*column.range, row);
  const auto open = [&]<class Physical>(Physical /*type*/) {
    return std::make_unique<TypedDecoder<Physical>>(file, column, row);
  };
  switch (file.metadata->schema()->Column(column.leaf)->physical_type()) {
    case parquet::Type::BOOLEAN:
      return open(parquet::BooleanType{});
    case parquet::Type::INT32:
      return open(parquet::Int32Type{});
    case parquet::Type::INT64:
      return open(parquet::Int64Type{});
    case parquet::Type::INT96:
      return open(parquet::Int96Type{});
    case parquet::Type::FLOAT:
      return open(parquet::FloatType{});
    case parquet::Type::DOUBLE:
      return open(parquet::DoubleType{});
    case parquet::Type::BYTE_ARRAY:
      return open(parquet::ByteArrayType{});
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return open(parquet::FLBAType{});
    default:
      throw parquet::ParquetException("a column has an unknown type");
  }
}

}  // namespace scfree::io::parquet_format
