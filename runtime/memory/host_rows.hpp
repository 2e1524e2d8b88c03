#pragma once

#include <span>

#include "memory/store.hpp"

namespace scfree::detail {

/// The rows of an array that this rank has: in memory, or else in a store.
struct HostRows {
  std::byte* values = nullptr;
  Range rows;
  Index row_bytes = 0;
  Store* store = nullptr;

  Index bytes() const { return rows.size() * row_bytes; }
  Index offset(Index row) const { return (row - rows.begin) * row_bytes; }
  std::byte* row(Index index) const { return values + offset(index); }
  HostRows part(Range some) const { return {row(some.begin), some, row_bytes}; }
  /// Where row 0 would be.
  std::byte* origin() const { return row(0); }
};

/// Fills `host` from `reader`, on up to `threads`.
void load_rows(const RowReader& reader, const HostRows& host, int threads);

/// Copies the listed `rows` at `from` to consecutive ones at `to`.
void copy_rows(const std::byte* from, std::span<const int> rows, Index row_bytes, std::byte* to);

}  // namespace scfree::detail
