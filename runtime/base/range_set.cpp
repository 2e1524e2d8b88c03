#include "base/range_set.hpp"

#include <iterator>

namespace scfree::detail {

std::vector<Range> RangeSet::ranges() const {
  std::vector<Range> result;
  result.reserve(ends_.size());
  for (const auto& [begin, end] : ends_) result.push_back({begin, end});
  return result;
}

RangeSet::Ends::const_iterator RangeSet::first_after(Index index) const {
  const auto next = ends_.upper_bound(index);
  return next != ends_.begin() && std::prev(next)->second > index ? std::prev(next) : next;
}

std::optional<Range> RangeSet::first_fit(Index count) const {
  if (size_ < count) return std::nullopt;
  for (const auto& [begin, end] : ends_) {
    if (end - begin >= count) return Range{begin, begin + count};
  }
  return std::nullopt;
}

void RangeSet::add(Range range) {
  if (range.empty()) return;
  auto next = first_after(range.begin - 1);
  for (; next != ends_.end() && next->first <= range.end; next = ends_.erase(next)) {
    range = {std::min(range.begin, next->first), std::max(range.end, next->second)};
    size_ -= next->second - next->first;
  }
  ends_.emplace_hint(next, range.begin, range.end);
  size_ += range.size();
}

void RangeSet::remove(Range range) {
  if (range.empty()) return;
  auto next = first_after(range.begin);
  while (next != ends_.end() && next->first < range.end) {
    const Range cut{next->first, next->second};
    next = ends_.erase(next);
    size_ -= intersect(cut, range).size();
    if (cut.begin < range.begin) ends_.emplace_hint(next, cut.begin, range.begin);
    if (range.end < cut.end) ends_.emplace_hint(next, range.end, cut.end);
  }
}

void RangeSet::add(const RangeSet& other) {
  if (&other == this) return;
  for (const auto& [begin, end] : other.ends_) add(Range{begin, end});
}

void RangeSet::remove(const RangeSet& other) {
  if (&other == this) {
    *this = {};
    return;
  }
  for (const auto& [begin, end] : other.ends_) remove(Range{begin, end});
}

RangeSet RangeSet::within(Range range) const {
  RangeSet result;
  for (auto it = first_after(range.begin); it != ends_.end() && it->first < range.end; ++it) {
    result.add(intersect({it->first, it->second}, range));
  }
  return result;
}

RangeSet RangeSet::within(const RangeSet& other) const {
  RangeSet result;
  for (const auto& [begin, end] : other.ends_) result.add(within(Range{begin, end}));
  return result;
}

RangeSet RangeSet::gaps(Range range) const {
  RangeSet result(range);
  result.remove(within(range));
  return result;
}

}  // namespace scfree::detail
