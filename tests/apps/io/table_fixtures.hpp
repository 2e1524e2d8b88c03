#pragma once

#include <filesystem>
#include <limits>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <scfree/error.hpp>

#include "io/table/table_reader.hpp"
#include "scratch.hpp"

namespace scfree::io::test {

using scfree::test::lacks_public_data;
using scfree::test::public_data;
using scfree::test::ScratchFolder;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

using Names = std::vector<std::string>;
using Values = std::vector<double>;

/// All that a reader gives, or the message of its `InputError`.
struct Table {
  Names names;
  Values values;
  bool holds_f32 = false;
  std::string notes;
  std::string error;
};

template <class T = double>
Table load_file(const std::filesystem::path& path, const TableOptions& options = {}) {
  Table table;
  try {
    const auto reader = open_table(path, options);
    std::vector<T> values(reader->rows() * reader->column_names().size());
    reader->read(std::span(values));
    table.names = reader->column_names();
    table.values.assign(values.begin(), values.end());
    table.holds_f32 = reader->holds_f32();
    for (const std::string& note : reader->notes()) table.notes += note + '\n';
  } catch (const InputError& error) {
    table.error = error.what();
  }
  return table;
}

/// Reads `bytes` as a file that messages call "t".
template <class T = double>
Table load(std::string_view bytes, const TableOptions& options = {}) {
  const ScratchFolder folder;
  Table table = load_file<T>(folder.write("t", bytes), options);
  if (!table.error.empty() && table.error.starts_with(folder.path().string())) {
    table.error.erase(0, folder.path().string().size() + 1);
  }
  return table;
}

/// The id of each row of the input, after "dropped " if it is.
inline Names list_rows(const TableReader& table) {
  std::vector<InputRow> rows(table.input_rows());
  const std::int64_t half = table.input_rows() / 2;
  table.list_rows(half, std::span(rows).subspan(half));
  table.list_rows(0, std::span(rows).first(half));
  Names listed;
  for (const InputRow& row : rows) listed.push_back((row.is_dropped ? "dropped " : "") + row.id);
  return listed;
}

inline TableOptions picking(std::string_view columns) { return {std::string(columns), ""}; }
inline TableOptions raw(std::string_view format) { return {"", std::string(format)}; }
inline TableOptions dropping(int threads = 1) { return {"", "", true, threads}; }

/// The bytes of `values` as this machine stores them.
template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline std::string npy_with(const std::string& dictionary, const std::string& data,
                            char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(dictionary.size());
  return std::string("\x93NUMPY") + version + '\0' + length + dictionary + data;
}

inline std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                       bool fortran = false) {
  return npy_with("{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") +
                      ", 'shape': " + shape + ", }\n",
                  data);
}

/// Checks that `message` contains `part`, and shows both if it does not.
inline void check_says(const std::string& message, std::string_view part) {
  INFO("\"", message, "\" should contain \"", part, "\"");
  CHECK(message.find(part) != std::string::npos);
}

inline TableOptions told(TextOptions text) { return {.text = std::move(text)}; }

inline void check_reads(std::string_view text, const Names& names, const Values& values,
                        const TableOptions& options = {}) {
  const Table table = load(text, options);
  INFO(text.substr(0, 200), "\n", table.error);
  CHECK(table.names == names);
  CHECK(table.values == values);
}

inline void check_refuses(std::string_view text, std::string_view cause,
                          const TableOptions& options = {}) {
  INFO(text.substr(0, 200));
  check_says(load(text, options).error, cause);
}

inline std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

}  // namespace scfree::io::test
