#pragma once

#include <memory>

#include "memory/array_data.hpp"

namespace scfree::detail {

/// A copy of some rows, on the host alone.
class SavedRows {
 public:
  /// Makes room for `rows`, in the memory that it has if that suits.
  void prepare(Range rows, Index row_bytes);

  /// Copies `rows` of `array` to its own from `first` on.
  void take(ArrayData& array, Range rows, Index first, int threads);
  /// The reverse.
  void put_back(ArrayData& array, Range rows, Index first) const;

  /// Empty until it is prepared.
  Range rows() const { return rows_; }

 private:
  std::byte* row(Index index) const { return room_->host().row(index - rows_.begin); }

  Range rows_;
  std::unique_ptr<ArrayData> room_;
};

}  // namespace scfree::detail
