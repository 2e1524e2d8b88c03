// How to read a table, as the command line says it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace scfree::io {

/// What settles the reading of delimited text. Whatever is not given is found from the file.
struct TextOptions {
  std::string encoding{};              ///< `--encoding`
  std::optional<bool> has_header{};    ///< `--header`
  int skipped_lines = 0;               ///< `--skip`
  std::optional<int> footer_lines{};   ///< `--footer`
  std::optional<char> separator{};     ///< `--separator`; a blank stands for any run of blanks.
  std::optional<char> decimal_mark{};  ///< `--decimal`
  std::optional<bool> has_comments{};  ///< `--comments`
};

/// Fills `counts` with a number for each block from `first_block` on. Thread-safe.
using CountBlocks = std::function<void(std::int64_t first_block, std::span<std::int64_t> counts)>;

struct TableOptions {
  std::string columns{};      ///< `--columns`: "1-4,7" (from 1) or names; empty picks all the data.
  std::string raw{};          ///< `--raw`: "f32:3" or "f64:3"; empty detects the format.
  bool drop_missing = false;  ///< `--missing drop`: skip rows with an empty or non-finite cell.
  int threads = 1;            ///< The most threads that opening may use.
  /// Returns the counts of all `blocks`, by calling `count` on parts of them. Empty: on `threads`
  /// threads. Opening a binary file calls it for each pass that it makes: to drop rows, to check
  /// ids, or to sum a checksum. The calls are the same on every rank.
  std::function<std::vector<std::int64_t>(std::int64_t blocks, const CountBlocks& count)>
      share_counting = {};
  std::string exclude{};  ///< `--exclude`: a list like `columns`.
  std::string id{};       ///< `--id`: the column that names the rows.
  std::string dataset{};  ///< `--dataset`: the array, in a file of several.
  /// In the place of `columns`: exactly those that `TableReader::column_names` calls so.
  std::vector<std::string> names{};
  /// Columns of these names are data, even if they are named like identifiers or dates.
  std::vector<std::string> known_data{};
  bool may_drop_all = false;  ///< A table whose every row is dropped is no error.
  TextOptions text{};
};

}  // namespace scfree::io
