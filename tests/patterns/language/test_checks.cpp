// An index or a value that is out of range is the same error on every worker, in every pattern.
#include <doctest/doctest.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include <scfree/scfree.hpp>

#include "patterns/language/workers.hpp"

namespace scfree::test {
namespace {

constexpr Index count = 1003;

SCFREE_HELPER(int, halvings, (int power), {
  int steps = 0;
  for (; power != 1; power /= 2) ++steps;
  return steps;
});
SCFREE_FUNCTION(halve_entry, (Table<int> t, int row, Out<int> y),
                { y[0] = halvings(at(t, row, 0)); });

TEST_CASE("a helper does not wait for what a failed lookup has given it") {
  on_each(lone_workers(), [](Runtime& runtime) {
    const std::vector<int> table{0, 8, 0};
    std::vector<int> y(1);
    reduce(runtime, halve_entry, 1, table, 1, y);
    CHECK(y[0] == 3);
    check_throws<InputError>([&] { reduce(runtime, halve_entry, 1, table, 3, y); }, {"row 3"});
  });
}

// Each takes one element beyond the range in the way that `fault` names.
TWIN_FUNCTIONS(stray, (In<long> x, Table<int> t, int fault, long index, Out<int> y, Sum<uint> sum),
               {
                 const Long own = select(element == 1001, index, 0L);
                 if (fault == 1) y[0] = (Int)x[index];
                 if (fault == 2) y[index] = 1;
                 if (fault == 3) y[0] = at(t, own, 0);
                 if (fault == 4) y[0] = at(t, 0, own);
                 if (fault == 5) y[0] = select(own == 0, at(t, own, 0), 0);
                 if (fault == 6) y[0] = at_if(element > 500, t, own, 0);
                 if (fault == 7) emit_if(own == 0, sum, 0, at(t, own, 0));
                 if (fault == 8) emit(sum, 0, (Int)own);
                 if (fault == 9) {
                   int row = 0;
                   while (at(t, row, 0) != 0) ++row;
                 }
                 if (fault == 10)
                   y[0] = at_if(own == 0, t, own, 0) + at_if(index == 0, t, index, 0);
               });

template <class Function>
void check_strays(Runtime& runtime, const Function& function) {
  const std::vector<long> x(count);
  const std::vector<int> table{7, 8, 9};
  std::vector<int> y(count + 1, -1);
  std::uint64_t sum = 0;
  const auto run = [&](int fault, long index) {
    reduce(runtime, function, count, x, table, fault, index, std::span(y).first(count), sum);
  };
  const auto fails = [&](int fault, long index, std::initializer_list<std::string> parts) {
    CAPTURE(fault);
    check_throws<InputError>([&] { run(fault, index); }, parts);
  };
  constexpr long in_range_if_cut = 1L << 32;
  fails(1, 1, {"stray", "test_checks.cpp", "column 1 of \"x\"", "has 1"});
  fails(1, in_range_if_cut, {"column 4294967296 of \"x\""});
  fails(2, 1, {"column 1 of \"y\""});
  fails(2, -1, {"column -1 of \"y\""});
  fails(3, 3, {"row 3 of \"t\"", "has 3", "at_if(condition, t, row, column)"});
  fails(3, in_range_if_cut, {"row 4294967296 of \"t\""});
  fails(4, 1, {"column 1 of \"t\"", "Array::view"});
  for (const int fault : {5, 6, 7}) fails(fault, -1, {"row -1 of \"t\""});
  fails(8, -5, {"emitted -5 to \"sum\""});
  fails(9, 0, {"row 3 of \"t\""});
  CHECK(sum == 0);

  run(10, -1);
  CHECK(std::ranges::count(y, 7) == count - 1);
  CHECK(y[1001] == 0);
  CHECK(y[count] == -1);
}

TEST_CASE("a reduction checks its columns, tables and emitted values") {
  on_each(lone_workers(), [](Runtime& runtime) {
    check_strays(runtime, stray);
    check_strays(runtime, stray_on_lanes);
  });
}

SCFREE_LANE_FUNCTION(both_sides, (In<int> i, Table<int> t, int j, Out<int> y), {
  if (j < rows(t) && at(t, j, 0) > 0) y[0] = 10;
  y[0] += i[0] < rows(t) && at(t, i[0], 0) > 0;
});

TEST_CASE("on lanes, && checks both sides unless all lanes share them") {
  on_each(lone_workers(), [](Runtime& runtime) {
    const std::vector<int> table{1, 0};
    std::vector<int> y(2);
    reduce(runtime, both_sides, 2, std::vector{0, 1}, table, 5, y);
    CHECK(y == std::vector{1, 0});
    check_throws<InputError>(
        [&] {
          reduce(runtime, both_sides, 2, std::vector{0, 2}, table, 5, y);
        },
        {"row 2 of \"t\""});
  });
}

SCFREE_FUNCTION(unwanted, (int write, Out<int> y), {
  if (write) y[0] = 1;
});

TEST_CASE("an output of no columns has no column 0") {
  on_each(lone_workers(), [](Runtime& runtime) {
    Array<int> none(runtime, count, 0);
    reduce(runtime, unwanted, count, 0, none);
    check_throws<InputError>([&] { reduce(runtime, unwanted, count, 1, none); },
                             {"column 0 of \"y\"", "has 0"});
  });
}

// Kinds count from 1, so lanes and items that have no edge or cell would look up row -1.
SCFREE_LANE_FUNCTION(along_edge,
                     (Ends<int> from, In<int> kind, Table<int> t, Add<int> to, int end, int column,
                      int own),
                     { to[0][column] += from[end][0] * at(t, kind[own] - 1, 0); });

TEST_CASE("a mesh checks its ends, columns and tables, for real edges only") {
  on_each(lone_workers(), [](Runtime& runtime) {
    const Mesh mesh(runtime, 4, std::vector{0, 1, 0, 2, 0, 3});
    const Nodes<int> from(mesh, std::vector{1, 2, 3, 4});
    Edges<int> kinds(mesh, std::vector{1, 2, 1});
    Nodes<int, 3> to(mesh);
    const auto run = [&](int end, int column, int own) {
      over_edges(mesh, along_edge, from, kinds, std::vector{10, 100}, to, end, column, own);
    };
    run(1, 2, 0);
    CHECK(to.gather()[2] == 360);
    check_throws<InputError>([&] { run(2, 0, 0); }, {"along_edge", "end 2 of \"from\"", "has 2"});
    check_throws<InputError>([&] { run(1, 3, 0); }, {"column 3 of \"to\"", "has 3"});
    check_throws<InputError>([&] { run(1, 0, 1); }, {"column 1 of \"kind\""});
    kinds.assign(std::vector{1, 3, 1});
    check_throws<InputError>([&] { run(1, 0, 0); }, {"row 2 of \"t\""});
  });
}

SCFREE_STENCIL(by_kind_1d, (Field<int> kind, Table<int> t),
               { next(kind) = at(t, min(kind(-1), kind(1)) - 1, 0); });
SCFREE_STENCIL(by_kind_2d, (Field<int> kind, Table<int> t),
               { next(kind) = at(t, min(kind(-1, 0), kind(0, 1)) - 1, 0); });

TEST_CASE("a stencil checks its tables in every step, for real cells only") {
  on_each(lone_workers(), [](Runtime& runtime) {
    const auto check = [&](const auto& stencil, Grid<int> kinds) {
      const std::vector<int> ones(kinds.cells(), 1);
      const std::vector<int> successors{2, 3, 4, 5};
      kinds.assign(ones);
      sweep(runtime, stencil, {.steps = 4, .boundary = Boundary::clamp}, kinds, successors);
      CHECK(std::ranges::count(kinds.gather(), 5) == kinds.cells());
      kinds.assign(ones);
      check_throws<InputError>(
          [&] {
            sweep(runtime, stencil, {.steps = 7, .boundary = Boundary::clamp}, kinds, successors);
          },
          {"by_kind", "row 4 of \"t\""});
    };
    check(by_kind_1d, Grid<int>(runtime, {5003}));
    check(by_kind_2d, Grid<int>(runtime, {37, 1101}));
  });
}

SCFREE_FUNCTION(pick, (In<int> x, Table<int> t, Out<int> y), { y[x[0]] = at(t, x[1], 0); });

TEST_CASE("a batch checks its columns, and each task's own table") {
  on_each(lone_workers(), [](Runtime& runtime) {
    const auto run = [&](int column, int row) {
      int found = 0;
      Batcher batcher(runtime);
      task_kind(batcher, pick, Columns{2}, Columns{1}, Columns{2})
          .submit([=](auto x) { x[0] = column, x[1] = row; },
                  [&](auto y) { found = 10 * y[0] + y[1]; }, Shared(std::vector{4, 5}));
      batcher.wait();
      return found;
    };
    CHECK(run(1, 1) == 5);
    check_throws<InputError>([&] { run(2, 0); }, {"pick", "column 2 of \"y\""});
    check_throws<InputError>([&] { run(0, 2); }, {"pick", "row 2 of \"t\"", "has 2"});
  });
}

TEST_CASE("a block function checks its lookups and its keys") {
  const BlockFunction<Table<float>, int, Sum<float>> look{
      .name = "look",
      .parameters = "t, index, sum",
      .cpu = [](Range /*task*/, Rows<const float> /*t*/, int index,
                Sums<float> sum) { sum.add(index, 1); },
      .opencl = "void look(SCFREE_PARAMETERS) { emit(sum, 0, at(t, index, 0)); }"};
  const std::vector<float> table{1};
  double sum = 0;
  on_each(device_alone(), [&](Runtime& runtime) {
    check_throws<InputError>([&] { reduce(runtime, look, 1, table, 1, sum); },
                             {"look", "row 1 of \"t\""});
  });
  Runtime runtime({.device = Path::cpu});
  check_throws<InputError>([&] { reduce(runtime, look, 1, table, 1, sum); },
                           {"look", "key 1 to \"sum\""});
}

SCFREE_FUNCTION(take_values, (int small, uint positive, float single, Out<float> y),
                { y[0] = (float)small + (float)positive + single; });

TEST_CASE("a value that its parameter cannot hold is refused") {
  Runtime runtime({.device = Path::cpu});
  std::vector<float> y(1);
  const auto run = [&](auto... values) { reduce(runtime, take_values, 1, values..., y); };
  run(-3L, 4L, 0.5);
  CHECK(y[0] == 1.5F);
  run(0, 0, std::numeric_limits<double>::infinity());
  CHECK(y[0] > 1e38F);
  check_throws<InputError>([&] { run(5'000'000'000L, 0, 0); },
                           {"take_values", "\"small\" is 5000000000", "int"});
  check_throws<InputError>([&] { run(3'000'000'000U, 0, 0); }, {"\"small\" is 3000000000"});
  check_throws<InputError>([&] { run(0, -1, 0); }, {"\"positive\" is -1"});
  check_throws<InputError>([&] { run(0, 0, 1e300); }, {"\"single\" is 1e+300", "float"});
  Batcher batcher(runtime);
  check_throws<InputError>([&] { task_kind(batcher, take_values, 0, -1, 0, Columns{1}); },
                           {"\"positive\" is -1"});
}

}  // namespace
}  // namespace scfree::test
