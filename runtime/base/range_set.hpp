#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/ranges.hpp"

namespace scfree::detail {

/// A set of indices, held as ranges that neither overlap nor touch.
class RangeSet {
 public:
  RangeSet() = default;
  explicit RangeSet(Range range) { add(range); }

  bool empty() const { return size_ == 0; }
  Index size() const { return size_; }
  /// The first and the last range; the set must not be empty.
  Range front() const { return {ends_.begin()->first, ends_.begin()->second}; }
  Range back() const { return {ends_.rbegin()->first, ends_.rbegin()->second}; }
  /// The ranges, ascending.
  std::vector<Range> ranges() const;
  /// The first `count` adjacent indices, if there are as many.
  std::optional<Range> first_fit(Index count) const;

  void add(Range range);
  void add(const RangeSet& other);
  void remove(Range range);
  void remove(const RangeSet& other);

  /// The indices of `range` that are in the set.
  RangeSet within(Range range) const;
  RangeSet within(const RangeSet& other) const;
  /// The indices of `range` that are not.
  RangeSet gaps(Range range) const;

 private:
  using Ends = std::map<Index, Index>;

  /// The first range that ends after `index`.
  Ends::const_iterator first_after(Index index) const;

  Ends ends_;  // Each range's end, by its beginning.
  Index size_ = 0;
};

}  // namespace scfree::detail
