#include "io/text/numeric_header.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <functional>

#include "io/text/cell.hpp"

namespace scfree::io {
namespace {

using Patterns = std::bitset<4>;

struct RowOfNumbers {
  RowOfNumbers(const RecordReader& row, const std::vector<bool>& numeric) {
    for (std::size_t column = 0; column < std::min(numeric.size(), row.cells().size()); ++column) {
      if (!numeric[column]) continue;
      const CellKind kind = classify(row.cells()[column]);
      if (!is_number(kind)) continue;
      values.push_back(parse_number<double>(row.cells()[column]));
      integers += kind == CellKind::whole ? 1 : 0;
    }
  }

  /// Whether each value stands in `relation` to the next.
  template <class Relation>
  bool all_steps(Relation relation) const {
    return values.size() > 1 &&
           std::ranges::adjacent_find(values, std::not_fn(relation)) == values.end();
  }
  bool has_rising_integers() const { return integers == values.size() && all_steps(std::less{}); }

  bool has_even_steps() const {
    constexpr double rounding = 1e-9;
    return values.size() > 2 && all_steps([&](double a, double b) {
             return std::abs((b - a) / (values[1] - values[0]) - 1) < rounding;
           });
  }
  bool counts_from_zero() const {
    return has_rising_integers() && has_even_steps() && values[0] == 0 && values[1] == 1;
  }

  /// Beside a label, as in "sample,0.1,1,10", the numbers need not be integers.
  Patterns patterns(bool has_label) const {
    constexpr std::size_t long_run = 8;
    const auto is_year = [](double value) { return value >= 1800 && value <= 2200; };
    const bool rises =
        has_rising_integers() || (has_label && values.size() > 2 && all_steps(std::less{}));
    Patterns found;
    found[0] = rises;
    found[1] = rises && std::ranges::all_of(values, is_year);
    found[2] = rises && has_even_steps();
    found[3] = values.size() >= long_run && (all_steps(std::less{}) || all_steps(std::greater{}));
    return found;
  }

  std::vector<double> values;
  std::size_t integers = 0;
};

}  // namespace

bool could_be_numeric_header(RecordReader& rows, std::size_t count_below,
                             const std::vector<bool>& numeric, TextUse use) {
  if (count_below == 0 || !rows.next_row()) return false;
  const RowOfNumbers first(rows, numeric);
  const bool has_label = std::ranges::count(numeric, false) > 0;
  Patterns own = first.patterns(has_label);
  // A grid's edge is often a ramp, so there only the way that the numbers are written counts.
  if (use == TextUse::grid && !first.has_rising_integers()) return false;
  for (std::size_t row = 0; row < count_below && own.any() && rows.next_row(); ++row) {
    const RowOfNumbers below(rows, numeric);
    // Among many small counts, some rows have the pattern of pandas' 0,1,2 by chance.
    if (use == TextUse::table && row == 0 && first.counts_from_zero() && !below.has_even_steps())
      return true;
    if (use == TextUse::table) own &= ~below.patterns(has_label);
    if (use == TextUse::grid && below.integers > 0) return false;
  }
  return own.any();
}

}  // namespace scfree::io
