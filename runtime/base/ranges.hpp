#pragma once

#include <algorithm>
#include <limits>

#include <scfree/range.hpp>

namespace scfree::detail {

inline constexpr Index unlimited = std::numeric_limits<Index>::max() / 4;
inline constexpr double infinite = std::numeric_limits<double>::infinity();

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index unit) { return ceil_div(value, unit) * unit; }
constexpr Index round_down(Index value, Index unit) { return value / unit * unit; }

constexpr Range intersect(Range a, Range b) {
  const Index begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

constexpr bool contains(Range range, Index index) {
  return range.begin <= index && index < range.end;
}

}  // namespace scfree::detail
