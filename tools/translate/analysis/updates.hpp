// Recognizes the statements that combine a value into a place: `x += v`, `if (v < x) x = v`, and so
// on.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ir/statement.hpp"

namespace scfree::translate {

enum class Combiner { sum, product, min, max, bit_and, bit_or, bit_xor, any, all, mark };

std::string_view name_of(Combiner combiner);

/// `place = place combiner value`, if `condition` is null or holds.
struct Update {
  Combiner combiner = Combiner::sum;
  Expr place;
  Expr value;  ///< Of a mark, the constant that it stores.
  Expr condition{};
  /// Of a minimum or a maximum: whether a NaN in the place gives way to a number. A mark that has
  /// it replaces nothing else.
  bool replaces_nan = false;
  /// Whether one in the value takes the place, which makes the result depend on the order.
  bool takes_nan = false;
  /// The sites of the store, and of the loads of the same place.
  std::vector<int> sites{};
};

/// Nothing unless `statement` has the effect of an update whose order does not matter, rounding
/// apart.
std::optional<Update> as_update(const Statement& statement);

}  // namespace scfree::translate
