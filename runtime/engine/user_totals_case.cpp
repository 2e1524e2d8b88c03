#include "engine/user_totals_case.hpp"

#include <scfree/detail/case_data.hpp>
#include <scfree/scfree.hpp>

namespace scfree::cases {
namespace {

// No atomic is this wide, so it takes locks.
SCFREE_STRUCT(Summary, {
  int least;
  int sum;
  int count;
});
SCFREE_OPERATION(Summarize, Summary, (Summary{1000, 0, 0}), {
  Summary both = {min(a.least, b.least), a.sum + b.sum, a.count + b.count};
  return both;
});

// Its totals are in registers, in local memory and in global memory.
SCFREE_FUNCTION(summarize,
                (In<int> x, Reduce<Summarize> all, Reduce<Summarize> few, Reduce<Summarize> many), {
                  const Summary one = {x[0], x[0], 1};
                  emit(all, 0, one);
                  emit(few, x[0] % keys(few), one);
                  emit(many, 5 * x[0], one);
                });

std::vector<double> run_user_totals(Runtime& runtime, int scale) {
  const Index count = Index{5003} * scale;
  std::array totals{std::vector(1, Summarize::identity), std::vector(97, Summarize::identity),
                    std::vector(5000, Summarize::identity)};
  Array<int> numbers(runtime, count);
  std::ranges::copy(detail::whole_numbers<int>(count, 1000), numbers.write().begin());
  reduce(runtime, summarize, count, numbers, totals[0], totals[1], totals[2]);
  std::vector<double> results;
  for (const std::vector<Summary>& some : totals) {
    for (const Summary& total : some)
      results.insert(results.end(), {1.0 * total.least, 1.0 * total.sum, 1.0 * total.count});
  }
  return results;
}

}  // namespace
}  // namespace scfree::cases

const scfree::FixedCase scfree::detail::user_totals_case{"user's operation",
                                                         cases::run_user_totals};
