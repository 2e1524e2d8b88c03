#pragma once

#include <cstdint>

namespace scfree {

/// A count of elements, rows or bytes, or a position among them.
using Index = std::int64_t;

/// The indices from `begin` up to, but not including, `end`.
struct Range {
  Index begin = 0;  ///< The first.
  Index end = 0;    ///< One past the last.

  /// How many they are.
  constexpr Index size() const { return end - begin; }
  /// Whether there are none.
  constexpr bool empty() const { return end <= begin; }
  friend constexpr bool operator==(Range, Range) = default;
};

}  // namespace scfree
