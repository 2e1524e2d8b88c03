#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <scfree/error.hpp>

#include "io/table_reader.hpp"

namespace scfree::io::test {

using Names = std::vector<std::string>;
using Values = std::vector<double>;

/// A new, empty folder that is removed with all it holds.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "scfree-test-XXXXXX";
    REQUIRE(::mkdtemp(pattern.data()) != nullptr);
    path_ = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  std::filesystem::path write(std::string_view name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }
  std::string read(std::string_view name) const {
    std::ifstream stream(path_ / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }
  auto entries() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

 private:
  std::filesystem::path path_;
};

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

inline TableOptions picking(std::string_view columns) { return {std::string(columns), ""}; }
inline TableOptions raw(std::string_view format) { return {"", std::string(format)}; }
inline TableOptions dropping(int threads = 1) { return {"", "", true, threads}; }

/// The bytes of `values` as this machine stores them.
template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline bool lacks_public_data() { return std::getenv("SCFREE_TEST_DATA") == nullptr; }
inline std::filesystem::path public_data(std::string_view name) {
  const char* const folder = std::getenv("SCFREE_TEST_DATA");
  return std::filesystem::path(folder != nullptr ? folder : "") / name;
}

/// Checks that `message` contains `part`, and shows both if it does not.
inline void check_says(const std::string& message, std::string_view part) {
  INFO("\"", message, "\" should contain \"", part, "\"");
  CHECK(message.find(part) != std::string::npos);
}

}  // namespace scfree::io::test
