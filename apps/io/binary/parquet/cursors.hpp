// Reading a file that only goes forward, for threads that ask for any rows.
#pragma once

#include <parquet/file_reader.h>

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "io/binary/parquet/decoder.hpp"
#include "io/row_index.hpp"

namespace scfree::io::parquet_format {

struct ParquetFile {
  std::shared_ptr<const InputFile> input;
  std::unique_ptr<parquet::ParquetFileReader> reader{};
  RowIndex groups{};
};

/// Some rows of one column.
using Values = std::variant<std::vector<float>, std::vector<double>, std::vector<std::string>>;

/// What to decode.
struct Projection {
  std::vector<const Column*> columns;
  std::vector<Values> empty;    ///< For each column, the type to decode it as.
  std::int64_t block_rows = 1;  ///< Blocks start at its multiples, and at row groups.
};

/// Rows that were decoded together.
struct Block {
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::vector<Values> columns;
};

/// Keeps the places at which reads have stopped, each with its pages and its last block, so that a
/// read that goes on from there, or goes back a little, decodes nothing again.
class Cursors {
 public:
  /// `file` and the columns outlast this.
  Cursors(const ParquetFile& file, Projection projection, std::size_t most_idle)
      : file_(file), projection_(std::move(projection)), most_idle_(most_idle) {}

  /// Takes the rows from `first` to `end`, which `block` has.
  using Visit = std::function<void(const Block& block, std::int64_t first, std::int64_t end)>;
  /// Calls `visit` for the rows from `first` to `end`, in order. Many threads may call it at once.
  void read(std::int64_t first, std::int64_t end, const Visit& visit);

 private:
  struct Cursor {
    Block block;
    std::vector<std::unique_ptr<Decoder>> decoders{};  ///< At `block.end`; none between row groups.
  };

  Cursor take_nearest(std::int64_t row);
  void put_back(Cursor cursor);
  void decode_block_with(std::int64_t row, Cursor& cursor) const;

  const ParquetFile& file_;
  Projection projection_;
  std::size_t most_idle_;
  std::mutex mutex_;
  std::list<Cursor> idle_;  ///< The last used first.
};

}  // namespace scfree::io::parquet_format
