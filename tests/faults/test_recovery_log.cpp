// Calls whose effects a log could easily get wrong.
#include <numeric>
#include <thread>

#include "faults/faulty_driver.hpp"
#include "setups.hpp"

namespace scfree::test {
namespace {

SCFREE_FUNCTION(count_nodes, (Table<long> seen, InOut<int> x, Sum<long> total), {
  x[0] += (int)at(seen, 0, 0) + 1;
  emit(total, 0, 1);
});
SCFREE_STENCIL(count_cells, (Field<int> u, Table<long> seen, int key, Sum<long> total), {
  next(u) = u(0) + (int)at(seen, 0, 0) + 1;
  emit(total, key, 1);
});

Options half_on_a_device() {
  return {.device = Path::discrete,
          .cpu_threads = 1,
          .scheduler = Scheduler::static_even,
          .cluster = Cluster::alone()};
}

template <class Values>
std::vector<int> gather_as_the_device_fails(const Runtime& runtime, const Values& values) {
  fail_call(0, true);
  std::vector<int> gathered = values.gather();
  stop_failing();
  CHECK(runtime.report().notes.back().find("goes on without it") != std::string::npos);
  return gathered;
}

}  // namespace

TEST_CASE("a repeated call sees the table as it was, even if its totals went there") {
  std::vector<long> seen{0};
  Runtime runtime(half_on_a_device());
  SUBCASE("a mesh") {
    constexpr int count = 1'600;
    std::vector<int> ends(count);
    std::iota(ends.begin(), ends.end(), 0);
    const Mesh pairs(runtime, count, ends);
    Nodes<int> x(pairs);
    over_nodes(pairs, count_nodes, seen, x, seen);
    CHECK(gather_as_the_device_fails(runtime, x) == std::vector(count, 1));
  }
  SUBCASE("a grid") {
    Grid<int> u(runtime, {600});
    sweep(runtime, count_cells, {.steps = 1}, u, seen, 0, seen);
    CHECK(gather_as_the_device_fails(runtime, u) == std::vector(600, 1));
  }
}

TEST_CASE("the steps of a sweep that threw are not undone later") {
  Runtime runtime(half_on_a_device());
  const std::vector<long> zero{0};
  Grid<int> u(runtime, {600});
  long total = 0;
  CHECK_THROWS_AS(sweep(runtime, count_cells, {.steps = 200}, u, zero, 5, total), InputError);
  const int steps = u.gather().front();
  REQUIRE(steps > 0);
  sweep(runtime, count_cells, {.steps = 1}, u, zero, 0, total);
  CHECK(gather_as_the_device_fails(runtime, u) == std::vector(600, steps + 1));
}

TEST_CASE("a task may drop an array") {
  Runtime runtime({.device = Path::cpu,
                   .cpu_threads = 2,
                   .scheduler = Scheduler::dynamic,
                   .chunk = 1,
                   .cluster = Cluster::alone()});
  std::vector<std::optional<Array<int>>> arrays(20);
  for (auto& array : arrays) array.emplace(runtime, 10);
  const BlockFunction<> drop{.name = "drop", .parameters = "", .cpu = [&](Range task) {
                               std::this_thread::sleep_for(std::chrono::milliseconds(1));
                               for (Index i = task.begin; i < task.end; ++i) arrays[i].reset();
                             }};
  reduce(runtime, drop, std::ssize(arrays));
  CHECK(std::ranges::none_of(arrays, [](const auto& array) { return array.has_value(); }));
}

}  // namespace scfree::test
