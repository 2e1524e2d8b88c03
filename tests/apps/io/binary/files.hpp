// The files that write_files.py has written with each format's own library.
#pragma once

#include <fstream>
#include <future>
#include <random>
#include <sstream>

#include "../grid_fixtures.hpp"

namespace scfree::io::test {

inline std::filesystem::path file_named(std::string_view name) {
  return std::filesystem::path(SCFREE_BINARY_FILES) / name;
}

inline std::string contents_of(std::string_view name) {
  std::ostringstream contents;
  contents << std::ifstream(file_named(name), std::ios::binary).rdbuf();
  return contents.str();
}

inline Table table_in(std::string_view name, const TableOptions& options = {}) {
  return load_file(file_named(name), options);
}

inline Table dataset_in(std::string_view name, const char* dataset, bool drops = false) {
  return table_in(name, {.drop_missing = drops, .dataset = dataset});
}

inline Names rows_in(std::string_view name, const TableOptions& options) {
  return list_rows(*open_table(file_named(name), options));
}

/// The file with one letter of "some values" changed.
inline std::string with_changed_value(std::string bytes) {
  bytes.at(bytes.find("some values")) = 'S';
  return bytes;
}

inline void check_cuts_are_refused(std::string_view name) {
  const std::string bytes = contents_of(name);
  for (const std::size_t size : {bytes.size() - 1, bytes.size() * 2 / 3}) {
    check_says(load(bytes.substr(0, size)).error, "cut short");
  }
}

/// Threads read ranges at random, some of which go on from the last.
inline void check_random_ranges(const TableReader& table, const Values& expected) {
  const std::int64_t width = std::ssize(table.column_names());
  REQUIRE(table.rows() * width == std::ssize(expected));
  const auto count_wrong = [&]<class T>(unsigned seed, T /*precision*/) {
    std::mt19937 random(seed);
    int wrong = 0;
    std::int64_t first = 0;
    for (int turn = 0; turn < 25; ++turn) {
      if (random() % 2 == 0 || first == table.rows()) first = random() % table.rows();
      const std::int64_t rows =
          std::min<std::int64_t>(1 + random() % (1 << turn % 15), table.rows() - first);
      std::vector<T> values(rows * width);
      table.read(first, std::span(values));
      wrong += std::equal(values.begin(), values.end(), &expected[first * width]) ? 0 : 1;
      first += rows;
    }
    return wrong;
  };
  std::vector<std::future<int>> threads;
  for (unsigned seed = 0; seed < 6; seed += 2) {
    threads.push_back(std::async(std::launch::async, count_wrong, seed, float{}));
    threads.push_back(std::async(std::launch::async, count_wrong, seed + 1, double{}));
  }
  for (std::future<int>& thread : threads) CHECK(thread.get() == 0);

  Values whole(expected.size());
  table.read(std::span(whole));
  CHECK((whole == expected));
}

}  // namespace scfree::io::test
