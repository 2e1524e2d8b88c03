#pragma once

#include <parquet/file_reader.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "io/binary/stored_array.hpp"
#include "io/table/row_index.hpp"

namespace scfree::io::parquet_format {

/// A place in a column: its row in the file, and the element of that row's list.
using Place = std::pair<std::int64_t, std::int64_t>;

/// Where the pages start that have been seen, so that a later read goes straight to one. Not every
/// file has such an index of its own. Many threads may use it at once.
class PageStarts {
 public:
  struct Page {
    Place place;
    std::int64_t offset;
  };

  void add(int leaf, Page page) {
    const std::scoped_lock lock(mutex_);
    offsets_[leaf].emplace(page.place, page.offset);
  }

  /// The last that starts no later than `row`.
  std::optional<Page> find(int leaf, std::int64_t row) {
    const std::scoped_lock lock(mutex_);
    const auto& offsets = offsets_[leaf];
    const auto after = offsets.upper_bound({row, 0});
    if (after == offsets.begin()) return std::nullopt;
    return Page{std::prev(after)->first, std::prev(after)->second};
  }

 private:
  std::mutex mutex_;
  std::map<int, std::map<Place, std::int64_t>> offsets_;
};

struct ParquetFile {
  /// Reads the metadata. Throws what Arrow throws.
  explicit ParquetFile(SharedFile file);

  SharedFile input;
  parquet::ReaderProperties properties;
  std::shared_ptr<parquet::FileMetaData> metadata;
  RowIndex groups;
  mutable PageStarts pages;
};

}  // namespace scfree::io::parquet_format
