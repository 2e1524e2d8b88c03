#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace scfree::io {

/// How to read a table, as the command line says it.
struct TableOptions {
  std::string columns;        ///< `--columns`: "1-4,7" (from 1) or header names; empty picks all.
  std::string raw;            ///< `--raw`: "f32:3" or "f64:3"; empty detects text or `.npy`.
  bool drop_missing = false;  ///< `--missing drop`: skip rows with an empty or non-finite cell.
  int threads = 1;            ///< The most threads that reading may use.
};

/// An opened table of numbers. Its shape is known before its values are read, so that the caller
/// allocates the memory and the reader fills it directly.
class TableReader {
 public:
  virtual ~TableReader() = default;

  /// The rows that `read` delivers; at least 1.
  virtual std::int64_t rows() const = 0;
  /// The name of each picked column: the header's, or "column N" by its place in the file.
  virtual std::vector<std::string> column_names() const = 0;
  /// Whether the file stores 32-bit floats.
  virtual bool holds_f32() const = 0;
  /// What the user should know: text columns left out, rows dropped.
  virtual std::vector<std::string> notes() const = 0;

  /// Fills `values` with the picked columns, row by row. Every value is finite.
  virtual void read(std::span<float> values) = 0;
  virtual void read(std::span<double> values) = 0;
};

/// Opens delimited text, `.npy` or raw binary. Throws `InputError`, as `read` does, with the file,
/// the place in it and the cause.
std::unique_ptr<TableReader> open_table(const std::filesystem::path& path,
                                        const TableOptions& options);

}  // namespace scfree::io
