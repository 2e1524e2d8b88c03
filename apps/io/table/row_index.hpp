#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace scfree::io {

/// Finds the delivered rows of a table among the blocks of its file.
class RowIndex {
 public:
  RowIndex() = default;
  /// From the number of rows that each block delivers.
  explicit RowIndex(std::span<const std::int64_t> counts) : rows_before_(counts.size() + 1) {
    std::partial_sum(counts.begin(), counts.end(), rows_before_.begin() + 1);
  }

  std::int64_t rows() const { return rows_before_.back(); }
  std::int64_t rows_before(std::int64_t block) const { return rows_before_[block]; }
  std::int64_t rows_in(std::int64_t block) const {
    return rows_before_[block + 1] - rows_before_[block];
  }
  /// The block that delivers `row`, which is below `rows()`.
  std::int64_t block_of(std::int64_t row) const {
    return std::ranges::upper_bound(rows_before_, row) - rows_before_.begin() - 1;
  }

 private:
  std::vector<std::int64_t> rows_before_ = {0};  ///< Before each block, then in all.
};

}  // namespace scfree::io
