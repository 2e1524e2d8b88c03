// Every load and store of a loop, with what is known of its address.
#pragma once

#include <map>
#include <vector>

#include "analysis/algebra.hpp"
#include "ir/statement.hpp"

namespace scfree::translate {

struct Access {
  Expr place;  ///< The load, or the target of the store.
  Origin origin;
  bool writes = false;
  Polynomial offset;              ///< In bytes.
  std::vector<IndexRange> loops;  ///< The main loop, and the counted ones within it.
  /// Whether it is made for every index of `loops`, which all have invariant bounds and step by 1.
  bool is_certain = false;
  /// Whether it reads what the same iteration of the main loop has surely written.
  bool is_fresh = false;

  int size() const { return bytes_of(place->type); }
  std::span<const IndexRange> inner_loops() const { return std::span(loops).subspan(1); }
};

using Accesses = std::vector<Access>;

struct ArrayUse {
  Accesses accesses;
  std::vector<Interval> written;  ///< Bytes that every iteration writes.
};

using ArrayUses = std::map<const Array*, ArrayUse, ById>;

/// Numbers the loads of `loop`, which assigns no outer variable, and lists those of outer arrays.
ArrayUses find_accesses(Loop& loop, Algebra& algebra);

/// Whether one of `intervals` holds all of `part`, throughout `loops`.
bool is_covered(const Interval& part, std::span<const Interval> intervals,
                std::span<const IndexRange> loops, Algebra& algebra);

/// Whether the two never share a byte, in whichever iterations they are made.
bool are_disjoint(const Access& a, const Access& b, Algebra& algebra);

}  // namespace scfree::translate
