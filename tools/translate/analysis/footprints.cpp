#include "analysis/footprints.hpp"

#include <algorithm>
#include <numeric>

namespace scfree::translate {

void add_footprint(std::vector<Footprint>& footprints, const Polynomial& offset, int size,
                   std::span<const IndexRange> loops, Algebra& algebra) {
  const Polynomial place = *offset.over(size);
  // A loop of fixed length over neighbouring values, such as a member that is an array, is one run.
  Polynomial start = place;
  std::int64_t width = 1;
  for (const IndexRange& loop : loops) {
    const auto first = loop.first.constant();
    const auto last = loop.last.constant();
    const auto slope = start.slope(loop.index);
    if (!first || !last || !slope || *slope != width || *last < *first) continue;
    start = start.at(loop.index, *first);
    width *= *last - *first + 1;
  }
  std::int64_t step = 0;
  std::int64_t constant = 0;
  for (const auto& [monomial, coefficient] : start.terms())
    monomial.empty() ? constant = coefficient : step = std::gcd(step, coefficient);
  if (step <= width) step = width = 0;

  const auto first = algebra.least(place, loops);
  const auto last = algebra.greatest(place, loops);
  const bool is_bounded =
      first && last && algebra.is_invariant(*first) && algebra.is_invariant(*last);
  const Footprint footprint{is_bounded ? algebra.expression_of(*first, Type::i64)
                                       : integer(step == 0 ? 0 : constant % step - step, Type::i64),
                            is_bounded
                                ? algebra.expression_of(*last, Type::i64)
                                : integer(std::numeric_limits<std::int64_t>::max(), Type::i64),
                            step, width};
  if (std::ranges::none_of(footprints, [&](const Footprint& other) {
        return same(other.first, footprint.first) && same(other.last, footprint.last) &&
               other.step == step && other.width == width;
      }))
    footprints.push_back(footprint);
}

}  // namespace scfree::translate
