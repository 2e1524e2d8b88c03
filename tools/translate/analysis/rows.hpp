// Finds the accesses that stay within a row of each iteration's own.
#pragma once

#include <optional>
#include <vector>

#include "analysis/accesses.hpp"

namespace scfree::translate {

/// The iteration with `index` has the bytes from `slope * index + origin` on, `stride` of them.
struct Rows {
  Polynomial slope;
  Polynomial origin;
  Polynomial stride;
  Polynomial first;  ///< Where the first iteration's start.
  /// What must not be negative for the accesses to stay in their rows, beyond what is proved.
  std::vector<Polynomial> conditions{};

  /// Unless it is 0, a row is a column of a matrix instead: its values lie this many apart, and
  /// `stride` is their size together.
  Polynomial pitch{};

  /// In bytes, from the start of its row.
  Polynomial column_of(const Access& access) const;
  Interval own(const Variable* index) const;
};

/// Rows that hold all of `accesses`, which are to one array.
std::optional<Rows> find_rows(const Accesses& accesses, const Loop& loop, Algebra& algebra);

}  // namespace scfree::translate
