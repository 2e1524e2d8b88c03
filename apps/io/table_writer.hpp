#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/atomic_file.hpp"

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
  /// Throws as `check_table_output` does. Every later failure is an `Error`.
  TableWriter(const std::filesystem::path& path, std::span<const std::string> column_names,
              std::int64_t rows);

  /// Writes whole rows below those so far.
  void append(std::span<const T> values);
  /// Puts the file in place. Throws `Error` unless exactly `rows` were appended.
  void commit();

 private:
  void append_text(std::span<const T> values);
  void check_open() const;

  std::filesystem::path path_;
  TableFormat format_;
  AtomicFile file_;
  std::int64_t columns_;
  std::int64_t rows_;
  std::int64_t appended_rows_ = 0;
  bool is_open_ = true;      ///< Until it is committed or a write fails.
  std::vector<char> piece_;  ///< Where text is formatted.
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
