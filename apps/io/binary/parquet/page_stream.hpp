#pragma once

#include <arrow/io/interfaces.h>
#include <parquet/column_reader.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "io/binary/parquet/file.hpp"

namespace scfree::io::parquet_format {

/// The bytes of one column of one row group. Arrow's own streams read the pages that they skip.
class PageStream final : public arrow::io::InputStream {
 public:
  /// Throws unless `file` holds the whole of `chunk`, unencrypted.
  PageStream(const InputFile& file, const parquet::ColumnChunkMetaData& chunk);

  /// Where the page starts whose header was last read.
  std::int64_t page_offset() const { return page_offset_; }
  /// When Arrow passes over that page, nothing is read, and it lands at `next_page` if that is
  /// given.
  void skip_page(std::optional<std::int64_t> next_page = {}) {
    skips_ = true;
    next_page_ = next_page;
  }

  arrow::Result<std::string_view> Peek(std::int64_t count) override;
  arrow::Result<std::int64_t> Read(std::int64_t count, void* bytes) override;
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t count) override;
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::int64_t available(std::int64_t count) const;

  const InputFile& file_;
  std::int64_t position_;
  std::int64_t end_ = 0;
  std::int64_t page_offset_ = 0;
  std::string header_;
  bool skips_ = false;
  std::optional<std::int64_t> next_page_;
};

/// Arrow's reader of the pages in `stream`, which are those of `chunk`.
std::unique_ptr<parquet::PageReader> read_pages(const ParquetFile& file, int leaf,
                                                const parquet::ColumnChunkMetaData& chunk,
                                                std::shared_ptr<PageStream> stream);

}  // namespace scfree::io::parquet_format
