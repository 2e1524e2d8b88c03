// The loops that test_oclgrind.cpp runs on the simulator: between them, every skeleton, every place
// of totals and every way to combine them.
#include <numeric>

#include "reliability/loops.hpp"
#include "setups.hpp"

namespace scfree::test {

SCFREE_STRUCT(Interval, {
  long low;
  long high;
});
SCFREE_OPERATION(Hull, Interval, (Interval{1000000, -1}), {
  const Interval both = {min(a.low, b.low), max(a.high, b.high)};
  return both;
});
SCFREE_FUNCTION(tally, (Sum<int> counts, Sum<float> weights, Max<int> last, Reduce<Hull> hull), {
  const Interval own = {element, element};
  emit(counts, element % 3, 1);
  emit(weights, element % 3, 0.5f);
  emit(last, element % 3, (int)element);
  emit(hull, element % 3, own);
});

SCFREE_STENCIL(reach_far, (Field<float> cell, Sum<float> total), {
  next(cell) = cell(-9, -9, -9) + cell(9, 9, 9);
  emit(total, 0, next(cell));
});

SCFREE_FUNCTION(count_visits, (Into<int> visits, Sum<int> edges), {
  visits[0] += 1;
  emit(edges, 0, 1);
});

namespace {

constexpr Index simulated_elements = 600;

/// Runs `body` with the options of the environment, and checks that it was simulated.
template <class Body>
void on_simulator(const Body& body, const std::vector<Feature>& disabled = {}) {
  Runtime runtime({.disable = disabled});
  body(runtime);
  const WorkerReport device = runtime.report().workers.at(1);
  CHECK(device.name == "Oclgrind Simulator");
  CHECK(device.tasks > 0);
}

/// The keys decide the place of the totals.
void check_tally(Runtime& runtime, Index keys) {
  CAPTURE(keys);
  std::vector<long> counts(keys);
  std::vector<double> weights(keys);
  std::vector<int> last(keys);
  std::vector<Interval> hull(keys, {simulated_elements, -1});
  reduce(runtime, tally, simulated_elements, counts, weights, last, hull);
  CHECK(counts[2] == simulated_elements / 3);
  CHECK(weights[2] == simulated_elements / 6);
  CHECK(last[2] == simulated_elements - 1);
  CHECK(hull[2].low == 2);
  CHECK(hull[2].high == simulated_elements - 1);
}

/// Runs `body` as a block function of two items, with an `int` in and one out.
void run_planted(const std::string& body) {
  on_simulator([&](Runtime& runtime) {
    const BlockFunction<In<int>, Out<int>> planted{
        .name = "planted",
        .parameters = "from, to",
        .opencl = "void planted(SCFREE_PARAMETERS) { __local int* shared = scratch; " + body + " }",
        .group_size = 2,
        .scratch_bytes = 2 * sizeof(int)};
    const Array<int> from(runtime, 1);
    Array<int> to(runtime, 1);
    reduce(runtime, planted, 1, from, to);
  });
}

}  // namespace

TEST_SUITE("simulated" * doctest::skip()) {
  TEST_CASE("totals in registers, in local memory and in global memory") {
    const auto check_places = [](Runtime& runtime) {
      for (const Index keys : {3, 100, 10'000}) check_tally(runtime, keys);
    };
    on_simulator(check_places);
    on_simulator(check_places, modest_gpu);
  }

  TEST_CASE("a sweep along a line, a loop over edges and a batch") {
    on_simulator([](Runtime& runtime) { CHECK(wrong_answers(runtime, 5, 1) == 0); });
  }

  TEST_CASE("a stencil that reaches too far to keep planes") {
    on_simulator([](Runtime& runtime) {
      constexpr Index cells = Index{4} * 9 * 10;
      Grid<float> grid(runtime, {4, 9, 10});
      grid.assign(std::vector<float>(cells, 1));
      double total = 0;
      sweep(runtime, reach_far, {.steps = 2, .boundary = Boundary::clamp}, grid, total);
      CHECK(total == 4 * cells);
    });
  }

  TEST_CASE("a mesh with a hub") {
    on_simulator([](Runtime& runtime) {
      std::vector<int> ends;
      for (int node = 1; node <= 3 * simulated_elements; ++node) ends.insert(ends.end(), {node, 0});
      const Mesh star(runtime, 3 * simulated_elements + 1, ends);
      Nodes<int> visits(star);
      long edges = 0;
      over_edges(star, count_visits, visits, edges);
      CHECK(edges == star.edges());
      CHECK(visits.gather().front() == star.edges());
    });
  }
}

TEST_SUITE("planted" * doctest::skip()) {
  TEST_CASE("a barrier is missing") {
    run_planted("shared[get_local_id(0)] = from[0]; if (get_local_id(0) == 0) to[0] = shared[1];");
  }

  TEST_CASE("a read is out of bounds") {
    run_planted("if (get_local_id(0) == 0) to[0] = from[1 << 28];");
  }
}

}  // namespace scfree::test
