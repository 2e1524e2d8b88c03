#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/file/atomic_file.hpp"
#include "io/table/table_reader.hpp"

namespace scfree::io {

enum class TableFormat { csv, tsv, npy };

/// Throws `InputError` unless a `TableWriter` could write `path`: a known extension, in a folder
/// that exists and is writable. Drivers call it before they compute.
void check_table_output(const std::filesystem::path& path);

/// Writes a table in pieces, with a column for each name, in the format that the extension picks.
/// The file appears whole, at `commit`, or not at all. A one-column table of integers is a 1-D
/// `.npy`. `T` is `std::int32_t`, `float` or `double`.
template <class T>
class TableWriter {
 public:
  /// Throws as `check_table_output` does. Every later failure is an `Error`. With an `id_name`,
  /// text has the rows' ids in its first column.
  TableWriter(const std::filesystem::path& path, std::span<const std::string> column_names,
              std::int64_t rows, const std::string& id_name = {});

  /// Writes whole rows below those so far.
  void append(std::span<const T> values);
  /// Writes a line for each of `rows`, with the next of `values` unless it is dropped. That gives
  /// -1 for an integer, and otherwise an empty cell, or NaN in `.npy`.
  void append(std::span<const InputRow> rows, std::span<const T> values);
  /// Puts the file in place. Throws `Error` unless exactly `rows` were appended.
  void commit();

 private:
  void append_rows(std::span<const T> values, std::span<const InputRow> rows);
  void append_text(std::span<const T> values, std::span<const InputRow> rows);
  void check_open() const;

  std::filesystem::path path_;
  TableFormat format_;
  AtomicFile file_;
  std::int64_t columns_;
  std::int64_t rows_;
  bool has_ids_;
  std::int64_t appended_rows_ = 0;
  bool is_open_ = true;  ///< Until it is committed or a write fails.
};

/// Writes `values`, row by row, as a `TableWriter` does.
template <class T>
void write_table(const std::filesystem::path& path, std::span<const std::string> column_names,
                 std::span<const T> values) {
  const std::int64_t rows = column_names.empty() ? 0 : values.size() / column_names.size();
  TableWriter<T> writer(path, column_names, rows);
  writer.append(values);
  writer.commit();
}

}  // namespace scfree::io
