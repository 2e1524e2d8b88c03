#include "io/binary/parquet/page_stream.hpp"

#include <arrow/buffer.h>
#include <arrow/util/config.h>

#include <algorithm>
#include <utility>

namespace scfree::io::parquet_format {

PageStream::PageStream(const InputFile& file, const parquet::ColumnChunkMetaData& chunk)
    : file_(file), position_(chunk.data_page_offset()) {
  if (!chunk.file_path().empty()) file.fail("this Parquet file only describes others; name those");
  if (chunk.crypto_metadata()) file.fail("it has encrypted columns; save it without encryption");
  if (chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0)
    position_ = std::min(position_, chunk.dictionary_page_offset());
  const std::int64_t bytes = chunk.total_compressed_size();
  if (position_ < 0 || bytes < 0 || bytes > file.size() - position_)
    throw parquet::ParquetException("a column reaches past the end of the file");
  end_ = position_ + bytes;
}

std::int64_t PageStream::available(std::int64_t count) const {
  return std::max<std::int64_t>(0, std::min(count, end_ - position_));
}

arrow::Result<std::string_view> PageStream::Peek(std::int64_t count) {
  page_offset_ = position_;
  header_ = file_.peek(position_, available(count));
  return std::string_view(header_);
}

arrow::Result<std::int64_t> PageStream::Read(std::int64_t count, void* bytes) {
  count = available(count);
  file_.read(position_, {static_cast<std::byte*>(bytes), static_cast<std::size_t>(count)});
  position_ += count;
  return count;
}

arrow::Result<std::shared_ptr<arrow::Buffer>> PageStream::Read(std::int64_t count) {
  if (std::exchange(skips_, false)) {
    position_ = next_page_.value_or(position_ + available(count));
    return std::make_shared<arrow::Buffer>(std::string_view());
  }
  ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer,
                        arrow::AllocateBuffer(available(count)));
  ARROW_RETURN_NOT_OK(Read(count, buffer->mutable_data()));
  return buffer;
}

std::unique_ptr<parquet::PageReader> read_pages(const ParquetFile& file, [[maybe_unused]] int leaf,
                                                const parquet::ColumnChunkMetaData& chunk,
                                                std::shared_ptr<PageStream> stream) {
  // Arrow before 3.0 compressed pages that it marked as not compressed.
  const bool is_always_compressed = file.metadata->writer_version().VersionLt(
      parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
  return parquet::PageReader::Open(std::move(stream), chunk.num_values(), chunk.compression(),
                                   file.properties,
#if ARROW_VERSION_MAJOR >= 25
                                   *file.metadata->schema()->Column(leaf),
#endif
                                   is_always_compressed);
}

}  // namespace scfree::io::parquet_format
