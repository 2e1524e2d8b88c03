#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/table/table_options.hpp"

namespace scfree::io {

/// A data row of the input, whether it is delivered or not.
struct InputRow {
  bool is_dropped = false;
  std::string id{};  ///< In UTF-8; empty without `--id`.
};

/// How a text writes its table. Shards that differ in this would be misread as one.
struct Conventions {
  std::optional<char> decimal_mark{};  ///< None if no cell has a mark.
  bool is_mark_assumed = false;
  std::vector<std::uint32_t> units{};  ///< A code for each picked column; 0 if it has no number.
  std::string undecoded_header{};      ///< Its bytes, if some do not decode.
};

/// An opened table of numbers. Its shape is known before its values are read, so that the caller
/// allocates the memory and the reader fills it directly.
class TableReader {
 public:
  virtual ~TableReader() = default;

  /// The rows that `read` delivers. `open_table` refuses a table with none.
  virtual std::int64_t rows() const = 0;
  /// The name of each picked column: the header's, or "column N" by its place in the file.
  virtual std::vector<std::string> column_names() const = 0;
  /// Whether the file stores 32-bit floats.
  virtual bool holds_f32() const = 0;
  virtual Conventions conventions() const { return {}; }
  /// What the user should know: text columns left out, rows dropped.
  virtual std::vector<std::string> notes() const = 0;
  /// The line of a text file on which a delivered row starts, or 0 if the table has no lines.
  virtual std::int64_t line_of(std::int64_t /*row*/) const { return 0; }

  /// The data rows of the input: those that are delivered, and those that are dropped.
  virtual std::int64_t input_rows() const { return rows(); }
  /// The name of the column of `--id`, or nothing.
  virtual std::string id_name() const { return {}; }
  /// Describes the input's rows from `first` on, for outputs that line up with them. `listed` comes
  /// in as default values. Opening has refused any id that does not decode.
  virtual void list_rows(std::int64_t /*first*/, std::span<InputRow> /*listed*/) const {}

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

/// Opens one or more files with the same columns as one table.
std::unique_ptr<TableReader> open_shards(std::span<const std::string> paths,
                                         const TableOptions& options);

}  // namespace scfree::io
