#include "patterns/batch/fixed_case.hpp"

#include <scfree/detail/case_data.hpp>
#include <scfree/scfree.hpp>

namespace scfree::cases {
namespace {

SCFREE_FUNCTION(look_up, (In<int> picks, Table<float> list, Out<float> found), {
  for (int j = 0; j < columns(picks); ++j)
    found[j % 2] += (float)j * at(list, picks[j] % rows(list), 0);
});

std::vector<double> run_batch(Runtime& runtime, int scale) {
  constexpr int width = 5;
  const Index count = Index{701} * scale;
  const std::vector<int> picks = detail::whole_numbers<int>(width * count, 1000);
  const std::array lists{Shared(detail::whole_numbers<float>(37, 100, 1)),
                         Shared(detail::whole_numbers<float>(64, 100, 2))};
  std::vector<double> results(2 * count);
  Batcher batcher(runtime, {.buffer_bytes = 1 << 22, .cache_bytes = 1 << 16});
  const auto kind = task_kind(batcher, look_up, Columns{width}, Columns{1}, Columns{2});
  for (Index task = 0; task < count; ++task) {
    kind.submit([&, task](auto row) { std::copy_n(&picks[width * task], width, row.begin()); },
                [&, task](auto found) { std::ranges::copy(found, &results[2 * task]); },
                lists[task % 2]);
  }
  batcher.wait();
  return results;
}

}  // namespace
}  // namespace scfree::cases

const scfree::FixedCase scfree::detail::batch_case{"batch", cases::run_batch};
