#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/mirror.hpp"

namespace scfree::detail {

/// A CPU slot's view of an array that is in a store: a few rows at a time, which stay in its cache.
class RowBuffer {
 public:
  /// How many rows to hold of arrays whose rows together take `row_bytes`.
  static Index capacity(Index row_bytes) {
    constexpr Index cached_bytes = Index{256} << 10;
    constexpr Index max_bytes = Index{4} << 20;
    // Fewer rows than this are too few for a tiled kernel.
    const Index tile = std::clamp<Index>(max_bytes / row_bytes, 1, 256);
    return static_cast<Index>(
        std::bit_floor(static_cast<std::uint64_t>(std::max(cached_bytes / row_bytes, tile))));
  }

  RowBuffer(const HostRows& array, Access access) : array_(array), access_(access) {}

  /// Holds `rows`, read if they are inputs. Returns where row 0 would be.
  std::byte* open(Range rows) {
    rows_ = rows;
    memory_.resize(std::max<Index>(std::ssize(memory_), rows.size() * array_.row_bytes));
    if (access_ != Access::write) array_.store->read(array_.offset(rows.begin), bytes());
    return HostRows{memory_.data(), rows, array_.row_bytes}.origin();
  }

  /// Writes them if they are outputs.
  void close() {
    if (writes(access_)) array_.store->write(array_.offset(rows_.begin), bytes());
  }

 private:
  std::span<std::byte> bytes() { return std::span(memory_).first(rows_.size() * array_.row_bytes); }

  HostRows array_;
  Access access_;
  Range rows_;
  std::vector<std::byte> memory_;
};

}  // namespace scfree::detail
