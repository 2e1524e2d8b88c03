// Ranks that pass different arguments are refused together, and nothing changes.
#include <doctest/doctest.h>

#include <cstring>

#include "setups.hpp"

namespace scfree::test {

SCFREE_STRUCT(Padded, {
  int small;
  long large;
});

SCFREE_FUNCTION(weigh, (In<long> x, Table<long> weights, long shift, Sum<long> total),
                { emit(total, 0, x[0] * at(weights, 0, 0) + shift); });
SCFREE_FUNCTION(add_padded, (In<Padded> x, Padded more, Sum<long> total),
                { emit(total, 0, x[0].small + x[0].large + more.small + more.large); });
SCFREE_FUNCTION(overwrite, (Out<long> y), { y[0] = element; });
SCFREE_STENCIL(raise_cells, (Field<double> u, double step), { next(u) = u(0) + step; });
SCFREE_FUNCTION(raise_nodes, (InOut<double> u, double step), { u[0] += step; });

namespace {

constexpr Index many = 300'000;

struct OnRanks {
  /// Whether `action` is refused with `parts` in its message; on one rank nothing can differ.
  template <class Action>
  void check_refused(const Action& action, std::initializer_list<std::string> parts) const {
    if (runtime.cluster().size() > 1) check_throws<InputError>(action, parts);
  }

  Runtime runtime{{.device = Path::cpu}};
  /// 1 on the last of several ranks, and else 0.
  long odd = runtime.cluster().rank() == std::max(1, runtime.cluster().size() - 1) ? 1 : 0;
  std::vector<long> ones = std::vector<long>(many, 1);
  std::vector<long> weights{2, 0};
};

TEST_CASE_FIXTURE(OnRanks, "ranks must pass the same values, tables, inputs and totals") {
  long total = 0;
  check_refused([&] { reduce(runtime, weigh, many, ones, weights, odd, total); },
                {"weigh", "differ", "\"shift\""});
  check_refused(
      [&] {
        reduce(runtime, weigh, many, ones, std::vector{2L, odd}, 0, total);
      },
      {"\"weights\""});
  check_refused([&] { reduce(runtime, weigh, many, ones, std::vector(2 + odd, 2L), 0, total); },
                {"\"weights\""});
  for (const Index place : {Index{0}, many / 2, many - 1}) {
    std::vector<long> x = ones;
    x[place] += odd;
    check_refused([&] { reduce(runtime, weigh, many, x, weights, 0, total); }, {"\"x\""});
  }
  long own_total = odd;
  check_refused([&] { reduce(runtime, weigh, many, ones, weights, 0, own_total); }, {"\"total\""});
  CHECK(own_total == odd);

  reduce(runtime, weigh, many, ones, weights, 1, total);
  CHECK(total == 3 * many);
}

TEST_CASE_FIXTURE(OnRanks, "an array is compared again once it has been written") {
  Array<long> x(runtime, ones);
  Array<long> table(runtime, weights);
  long total = 0;
  reduce(runtime, weigh, many, x, table, 0, total);
  x.write()[7] += odd;
  check_refused([&] { reduce(runtime, weigh, many, x, table, 0, total); }, {"\"x\""});
  x.write()[7] -= odd;
  table.write()[1] += odd;
  check_refused([&] { reduce(runtime, weigh, many, x, table, 0, total); }, {"\"weights\""});
  table.write()[1] -= odd;
  reduce(runtime, weigh, many, x, table, 0, total);
  CHECK(total == 4 * many);
}

TEST_CASE_FIXTURE(OnRanks, "ranks must pass the same one of two spread arrays") {
  const std::array arrays{Array<long>::spread(runtime, many), Array<long>::spread(runtime, many)};
  long total = 0;
  check_refused([&] { reduce(runtime, weigh, many, arrays[odd], weights, 0, total); }, {"\"x\""});
  reduce(runtime, weigh, many, arrays[1], weights, 1, total);
  CHECK(total == many);
}

TEST_CASE_FIXTURE(OnRanks, "what a loop does not read may differ: outputs, and padding") {
  std::vector<long> y(10, odd);
  reduce(runtime, overwrite, 10, y);
  CHECK(y[9] == 9);

  std::array<Padded, 3> x;  // NOLINT(*-member-init)
  std::memset(x.data(), static_cast<int>(odd), sizeof x);
  for (Padded& one : x) {
    one.small = 1;
    one.large = 2;
  }
  long total = 0;
  reduce(runtime, add_padded, 3, x, x[0], total);
  CHECK(total == 18);
  x[2].small += static_cast<int>(odd);
  check_refused([&] { reduce(runtime, add_padded, 3, x, x[0], total); }, {"\"x\""});
}

TEST_CASE_FIXTURE(OnRanks, "with rows of their own, ranks have values and tables of their own") {
  long total = 0;
  reduce(runtime, weigh, {.count = many, .own_rows = true}, ones, std::vector{odd}, odd, total);
  CHECK(total == (runtime.cluster().size() > 1 ? 2 * many : 0));
}

TEST_CASE_FIXTURE(OnRanks, "ranks must all be reproducible, or none") {
  check_refused([&] { const Runtime other({.device = Path::cpu, .reproducible = odd == 1}); },
                {"`reproducible`"});
}

TEST_CASE_FIXTURE(OnRanks, "ranks must give a grid the same cells, and sweep the same grid") {
  const std::vector<double> zeros(100);
  const std::vector<double> own(100, static_cast<double>(odd));
  check_refused([&] { const Grid<double> grid(runtime, {100}, own); }, {"differ", "grid"});
  std::array grids{Grid<double>(runtime, {100}), Grid<double>(runtime, {100})};
  check_refused([&] { grids[0].assign(own); }, {"differ", "grid"});
  check_refused([&] { sweep(runtime, raise_cells, 1, grids[odd], 1.0); }, {"\"u\""});
  check_refused([&] { sweep(runtime, raise_cells, 1, grids[0], own[0]); }, {"\"step\""});
  check_refused([&] { sweep(runtime, raise_cells, 1 + odd, grids[0], 1.0); }, {"its options"});
  check_refused([&] { const Grid<double> grid(runtime, {100}, std::vector<double>(100 + odd)); },
                {"101 values"});
  CHECK(grids[0].gather() == zeros);
  CHECK(grids[1].gather() == zeros);
}

TEST_CASE_FIXTURE(OnRanks, "ranks must pass the same mesh, and the same values for it") {
  check_refused([&] { const Mesh<> mesh(runtime, 3, std::vector<Index>{0, 1 + odd}); }, {"rank"});
  Mesh<> mesh(runtime, 3, std::vector{0, 1, 1, 2});
  const std::vector<double> own(3, static_cast<double>(odd));
  std::array nodes{Nodes<double>(mesh), Nodes<double>(mesh)};
  check_refused([&] { nodes[0].assign(own); }, {"differ", "mesh"});
  check_refused([&] { over_nodes(mesh, raise_nodes, nodes[odd], 1.0); }, {"\"u\""});
  check_refused([&] { over_nodes(mesh, raise_nodes, nodes[0], own[0]); }, {"\"step\""});
  over_nodes(mesh, raise_nodes, nodes[0], 2.0);
  CHECK(nodes[0].gather() == std::vector(3, 2.0));
}

}  // namespace
}  // namespace scfree::test
