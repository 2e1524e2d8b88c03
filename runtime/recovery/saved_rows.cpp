#include "recovery/saved_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "memory/host_rows.hpp"

namespace scfree::detail {

void SavedRows::prepare(Range rows, Index row_bytes) {
  rows_ = rows;
  if (room_ && room_->all_rows().size() >= rows.size()) return;
  // Rows that have once grown are likely to again.
  const Index count = rows.size() + (room_ ? rows.size() / 8 : 0);
  room_.reset();
  try {
    room_ = std::make_unique<ArrayData>(Range{0, count}, row_bytes, nullptr);
  } catch (const Error&) {
    throw Error(
        fmt::format("there is not enough memory for a checkpoint of {} bytes; "
                    "`checkpoint_seconds=inf` makes none",
                    count * row_bytes));
  }
}

void SavedRows::take(ArrayData& array, Range rows, Index first, int threads) {
  if (rows.empty() || array.host().row_bytes == 0) return;
  array.fetch(rows);
  const HostRows& from = array.host();
  const auto copy = [&](Range some, void* values) {
    std::copy_n(from.row(some.begin), some.size() * from.row_bytes,
                static_cast<std::byte*>(values));
  };
  load_rows(copy, {row(first), rows, from.row_bytes}, threads);
}

void SavedRows::put_back(ArrayData& array, Range rows, Index first) const {
  if (rows.empty()) return;
  array.invalidate(rows);
  std::copy_n(row(first), rows.size() * array.host().row_bytes, array.host().row(rows.begin));
}

}  // namespace scfree::detail
