#include "patterns/reduction/fixed_case.hpp"

#include <scfree/detail/case_data.hpp>
#include <scfree/scfree.hpp>

namespace scfree::cases {
namespace {

// Its totals are in registers, in local memory and in global memory.
SCFREE_FUNCTION(tally,
                (In<float> row, Table<float> weights, Out<float> score, Sum<float> all,
                 Min<long> least, Sum<float> few, Sum<int> many),
                {
                  float sum = 0;
                  for (int j = 0; j < columns(row); ++j)
                    sum += row[j] * at(weights, (int)row[j], 0);
                  score[0] = select(sum > 150, sum, -sum);
                  emit(all, 0, row[0]);
                  emit(least, (int)row[2], (long)sum - element);
                  emit(few, (int)sum % keys(few), row[1]);
                  emit(many, (element * 7 + (int)sum) % keys(many), (int)sum);
                });

std::vector<double> run_reduction(Runtime& runtime, int scale) {
  const Index count = Index{5003} * scale;
  Array<float> points(runtime, count, 3);
  std::ranges::copy(detail::whole_numbers<float>(3 * count, 16), points.write().begin());
  const Array<float> weights(runtime, detail::whole_numbers<float>(16, 16, 1));
  Array<float> scores(runtime, count);
  std::vector<double> all(1);
  std::vector<std::int64_t> least(16);
  std::vector<double> few(97);
  std::vector<std::int64_t> many(20011);
  reduce(runtime, tally, count, points, weights, scores, all, least, few, many);
  return detail::joined_results(scores.read(), all, least, few, many);
}

}  // namespace
}  // namespace scfree::cases

const scfree::FixedCase scfree::detail::reduction_case{"reduction", cases::run_reduction};
