#include "reliability/loops.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <scfree/scfree.hpp>

namespace scfree::test {

SCFREE_FUNCTION(add_up, (In<int> value, Sum<long> total), { emit(total, 0, value[0]); });
SCFREE_STENCIL(move_along, (Field<float> cell), { next(cell) = cell(-1); });
SCFREE_FUNCTION(swap_ends, (Ends<int> mine, Add<int> theirs), {
  theirs[0][0] += mine[1][0];
  theirs[1][0] += mine[0][0];
});
SCFREE_FUNCTION(look_up, (In<int> row, Table<int> list, Out<int> found),
                { found[0] = at(list, row[0], 0); });

namespace {

/// The numbers from `seed` on. How many varies, so that allocations do too.
template <class T>
std::vector<T> counting_from(int seed) {
  std::vector<T> values(16 + seed % 17);
  std::iota(values.begin(), values.end(), static_cast<T>(seed));
  return values;
}

}  // namespace

bool reduces_rightly(Runtime& runtime, int seed) {
  const std::vector<int> values = counting_from<int>(seed);
  Array<int> array(runtime, std::ssize(values));
  std::ranges::copy(values, array.write().begin());
  long total = 0;
  reduce(runtime, add_up, array.rows(), array, total);
  return total == std::accumulate(values.begin(), values.end(), 0L);
}

bool sweeps_rightly(Runtime& runtime, int seed) {
  constexpr int steps = 2;
  std::vector<float> values = counting_from<float>(seed);
  Grid<float> ring(runtime, {std::ssize(values)});
  ring.assign(values);
  sweep(runtime, move_along, {.steps = steps, .boundary = Boundary::periodic}, ring);
  std::rotate(values.begin(), values.end() - steps, values.end());
  return ring.gather() == values;
}

bool loops_over_edges_rightly(Runtime& runtime, int seed) {
  const std::vector<int> values = counting_from<int>(seed);
  std::vector<int> ends;
  std::vector<int> expected(values.size());
  for (int node = 1; node < std::ssize(values); ++node) {
    ends.insert(ends.end(), {node - 1, node});
    expected[node - 1] += values[node];
    expected[node] += values[node - 1];
  }
  const Mesh chain(runtime, std::ssize(values), ends);
  const Nodes<int> mine(chain, values);
  Nodes<int> theirs(chain);
  over_edges(chain, swap_ends, mine, theirs);
  return theirs.gather() == expected;
}

bool batches_rightly(Runtime& runtime, int seed) {
  const std::vector<int> values = counting_from<int>(seed);
  const Shared list(values);
  std::vector<int> found(values.size(), -1);
  Batcher batcher(runtime, {.buffer_bytes = 1 << 16});
  const auto kind = task_kind(batcher, look_up, Columns{1}, Columns{1}, Columns{1});
  for (int task = 0; task < std::ssize(values); ++task) {
    kind.submit([task](auto row) { row[0] = task; },
                [&found, task](auto result) { found[task] = result[0]; }, list);
  }
  batcher.wait();
  return found == values;
}

int wrong_answers(Runtime& runtime, int first, int rounds) {
  int wrong = 0;
  for (int seed = first; seed < first + rounds; ++seed) {
    for (const auto loop :
         {reduces_rightly, sweeps_rightly, loops_over_edges_rightly, batches_rightly})
      wrong += loop(runtime, seed) ? 0 : 1;
  }
  return wrong;
}

}  // namespace scfree::test
