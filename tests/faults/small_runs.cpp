#include "faults/small_runs.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numeric>
#include <vector>

#include <scfree/scfree.hpp>

namespace scfree::test {

SCFREE_FUNCTION(scramble,
                (In<int> from, Table<int> terms, int factor, Out<int> to, Sum<long> total), {
                  const int value = (from[0] * factor + at(terms, 0, 1)) % 1009;
                  to[0] = value;
                  emit(total, 0, value);
                });
SCFREE_FUNCTION(accumulate, (In<int> from, InOut<int> to),
                { to[0] = (3 * to[0] + from[0]) % 1009; });
SCFREE_STENCIL(blend, (Field<int> u, In<int> source, Table<int> terms, Sum<long> total), {
  const Int value = (u(-1) + 2 * u(1) + source(0) + at(terms, 0, 0)) & 1023;
  next(u) = value;
  emit(total, 0, value);
});
SCFREE_FUNCTION(pass_on, (Ends<int> level, InOut<int> worn, Add<int> inflow), {
  worn[0] += 1;
  inflow[0][0] += level[1][0] * worn[0];
  inflow[1][0] += level[0][0];
});
SCFREE_FUNCTION(take_in, (In<int> inflow, int term, InOut<int> level, Sum<long> total), {
  level[0] = (level[0] + inflow[0] + term) % 1009;
  emit(total, 0, level[0]);
});
SCFREE_FUNCTION(drift, (In<int> tag, InOut<float> place), { place[2] += (float)(tag[0] % 3); });
SCFREE_FUNCTION(meet, (Ends<int> tag, Into<int> met), { met[0] += tag[0][0]; });
SCFREE_FUNCTION(weigh, (In<int> row, Table<int> list, Out<int> found),
                { found[0] = 3 * at(list, row[0], 0) & 1048575; });

namespace {

std::vector<int> numbers(int count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

long sum_of(const std::vector<int>& values) {
  return std::accumulate(values.begin(), values.end(), 0L);
}

}  // namespace

bool chains_reductions(Runtime& runtime) {
  // Smaller inputs would come back to the host for every loop.
  constexpr int count = 70'000;
  std::vector<int> expected = numbers(count);
  long expected_total = 0;
  long total = 0;
  Array<int> terms(runtime, 1, 2);
  const auto step = [&](const auto& from, int factor, auto& to) {
    terms.write()[1] = 7 * factor;
    reduce(runtime, scramble, count, from, terms, factor, to, total);
    for (int& value : expected) value = (value * factor + 7 * factor) % 1009;
    expected_total += sum_of(expected);
  };

  auto ping = Array<int>::spread(runtime, count);
  auto pong = Array<int>::spread(runtime, count);
  {
    std::vector<int> start = expected;
    step(Array<int>::view(runtime, start), 3, ping);
    std::ranges::fill(start, -1);
  }
  step(ping, 5, pong);
  step(pong, 11, ping);
  Array<int> last(runtime, count);
  step(Array<int>(std::move(ping)), 13, last);
  return std::ranges::equal(last.read(), expected) && total == expected_total;
}

bool updates_in_place(Runtime& runtime) {
  constexpr int count = 70'000;
  const std::vector<int> terms = numbers(count, 1);
  const Array<int> kept_terms(runtime, terms);
  std::vector<int> plain(count);
  auto spread = Array<int>::spread(runtime, count);
  // The log can repeat the first two, and not the others.
  reduce(runtime, accumulate, count, kept_terms, spread);
  reduce(runtime, accumulate, count, kept_terms, spread);
  reduce(runtime, accumulate, count, terms, spread);
  reduce(runtime, accumulate, count, spread, plain);
  reduce(runtime, accumulate, count, spread, plain);
  return std::ranges::equal(plain, terms, {}, {}, [](int term) { return 4 * 13 * term % 1009; });
}

bool chains_sweeps(Runtime& runtime) {
  constexpr int count = 600;
  std::vector<int> expected = numbers(count);
  const std::vector<int> sources = numbers(count, 5);
  Grid<int> u(runtime, {count});
  Grid<int> source(runtime, {count});
  u.assign(expected);
  source.assign(sources);
  Array<int> terms(runtime, 1);
  long expected_total = 0;
  long total = 0;
  for (const int term : {3, 8}) {
    constexpr int steps = 2;
    terms.write()[0] = term;
    sweep(runtime, blend, {.steps = steps, .boundary = Boundary::periodic}, u, source, terms,
          total);
    for (int step = 0; step < steps; ++step) {
      const std::vector<int> old = expected;
      for (int i = 0; i < count; ++i)
        expected[i] =
            (old[(i + count - 1) % count] + 2 * old[(i + 1) % count] + sources[i] + term) & 1023;
    }
    expected_total += sum_of(expected);
    u.assign(std::array{term}, 20);
    expected[20] = term;
  }
  return u.gather() == expected && total == expected_total;
}

bool chains_mesh_loops(Runtime& runtime) {
  constexpr int count = 1'600;
  std::vector<int> ends;
  for (int node = 0; node < count; ++node) ends.insert(ends.end(), {node, (node + 1) % count});
  std::vector<int> levels = numbers(count);
  std::vector<int> inflows(count);
  const Mesh ring(runtime, count, ends);
  Nodes<int> level(ring, levels);
  Nodes<int> inflow(ring);
  Edges<int> worn(ring);
  long expected_total = 0;
  long total = 0;
  for (const int round : {1, 2}) {
    over_edges(ring, pass_on, level, worn, inflow);
    over_nodes(ring, take_in, inflow, round, level, total);
    for (int node = 0; node < count; ++node)
      inflows[node] += levels[(node + 1) % count] * round + levels[(node + count - 1) % count];
    for (int node = 0; node < count; ++node)
      levels[node] = (levels[node] + inflows[node] + round) % 1009;
    expected_total += sum_of(levels);
    inflows = numbers(count, round);
    inflow.assign(inflows);
  }
  return level.gather() == levels && worn.gather() == std::vector(count, 2) &&
         total == expected_total;
}

/// They lie on a lattice, so that no distance is near the radius.
bool moves_particles(Runtime& runtime) {
  constexpr std::array<int, 3> sides{4, 4, 12};
  constexpr int count = sides[0] * sides[1] * sides[2];
  const std::vector<int> tags = numbers(count, 1);
  std::vector<float> places;
  for (int i = 0; i < count; ++i) {
    for (const int cell : {i % 4, i / 4 % 4, i / 16}) places.push_back(static_cast<float>(cell));
  }
  Particles particles(runtime, count);
  Nodes<float, 3> place(particles, places);
  const Nodes<int> tag(particles, tags);
  Nodes<int> met(particles);
  std::vector<int> expected(count);
  const auto are_near = [&](int a, int b) {
    double square = 0;
    for (int axis = 0; axis < 3; ++axis)
      square +=
          std::pow(std::remainder(places[3 * a + axis] - places[3 * b + axis], sides[axis]), 2);
    return a != b && square < 1.5;
  };
  for (int round = 0; round < 2; ++round) {
    particles.connect(place, 1.2, {sides[0], sides[1], sides[2]});
    // The edges stay those of the old places.
    over_nodes(particles, drift, tag, place);
    over_edges(particles, meet, tag, met);
    for (int a = 0; a < count; ++a) {
      for (int b = 0; b < count; ++b) expected[a] += are_near(a, b) ? tags[b] : 0;
    }
    for (int i = 0; i < count; ++i) places[3 * i + 2] += static_cast<float>(tags[i] % 3);
  }
  return met.gather() == expected && place.gather() == places;
}

bool runs_each_task_once(Runtime& runtime) {
  constexpr int count = 96;
  const Shared list(numbers(count, 4));
  std::atomic<int> prepared = 0;
  std::vector<int> found(count);
  Batcher batcher(runtime, {.batch_size = 16, .buffer_bytes = 1 << 16, .cache_bytes = 1 << 16});
  const auto kind = task_kind(batcher, weigh, Columns{1}, Columns{1}, Columns{1});
  for (int task = 0; task < count; ++task) {
    const auto prepare = [&prepared, task](auto row) {
      row[0] = task;
      ++prepared;
    };
    kind.submit(
        prepare, [&found, task](auto result) { found[task] += result[0]; }, list);
  }
  batcher.wait();
  std::vector<int> expected = numbers(count, 4);
  for (int& value : expected) value *= 3;
  return found == expected && prepared == count;
}

}  // namespace scfree::test
