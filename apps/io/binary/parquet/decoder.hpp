#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "io/binary/parquet/columns.hpp"
#include "io/binary/parquet/file.hpp"

namespace scfree::io::parquet_format {

/// Goes forward through one column of one row group, and holds a page of it at a time. Throws what
/// Arrow throws, and `InputError` for lists of different lengths.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Each fills `values` with whole rows. A null, or each element of a null or empty list, is NaN
  /// or empty.
  virtual void read(std::span<float> values) = 0;
  virtual void read(std::span<double> values) = 0;
  virtual void read(std::span<std::string> values) = 0;
  /// Instead of all those: the length of the first list that has elements, or 0.
  virtual std::int64_t measure_lists() = 0;
};

/// Starts at `row` of the file. The pages above are not decoded, unless they have missing lists and
/// have never been read. `file` and `column` outlast the result.
std::unique_ptr<Decoder> open_decoder(const ParquetFile& file, const Column& column,
                                      std::int64_t row);

}  // namespace scfree::io::parquet_format
