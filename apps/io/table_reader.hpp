#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace scfree::io {

/// Fills `counts` with the complete rows of each block from `first_block` on. Thread-safe.
using CountBlocks = std::function<void(std::int64_t first_block, std::span<std::int64_t> counts)>;

/// How to read a table, as the command line says it.
struct TableOptions {
  std::string columns;        ///< `--columns`: "1-4,7" (from 1) or header names; empty picks all.
  std::string raw;            ///< `--raw`: "f32:3" or "f64:3"; empty detects text or `.npy`.
  bool drop_missing = false;  ///< `--missing drop`: skip rows with an empty or non-finite cell.
  int threads = 1;            ///< The most threads that opening may use.
  /// Returns the counts of all `blocks`, by calling `count` on parts of them. Empty: on `threads`
  /// threads. Opening calls it once, and only to drop rows from a binary file of floats.
  std::function<std::vector<std::int64_t>(std::int64_t blocks, const CountBlocks& count)>
      share_counting = {};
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
  /// The line of a text file on which a delivered row starts, or 0 if the table has no lines.
  virtual std::int64_t line_of(std::int64_t /*row*/) const { return 0; }

  /// Fills `values`, a whole number of rows, with the picked columns of the rows from `first_row`,
  /// which counts from 0 after dropping. Throws `InputError` for the first value among them that
  /// is not finite. Works on the calling thread alone, and many threads may call it at once.
  virtual void read(std::int64_t first_row, std::span<float> values) const = 0;
  virtual void read(std::int64_t first_row, std::span<double> values) const = 0;

  /// Fills `values` with the whole table.
  void read(std::span<float> values) const;
  void read(std::span<double> values) const;
};

/// Opens delimited text, `.npy` or raw binary. Throws `InputError`, as `read` does, with the file,
/// the place in it and the cause.
std::unique_ptr<TableReader> open_table(const std::filesystem::path& path,
                                        const TableOptions& options);

}  // namespace scfree::io
