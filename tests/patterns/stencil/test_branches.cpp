// A stencil that reads its neighbours only where cells' values lead it, through `any_lane`.
#include <doctest/doctest.h>

#include <algorithm>
#include <optional>
#include <random>
#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

namespace scfree::test {
namespace {

SCFREE_STENCIL(wet_cells, (Field<int> u, In<int> wet), {
  if (!any_lane(wet() == 1)) return;
  next(u) = select(wet() == 1, (u(-1, 0) + u(1, 0) + u(0, -2) + u(0, 1)) % 101, u());
});

// Only cells that take one branch and not the other read furthest.
SCFREE_STENCIL(one_branch, (Field<int> u), {
  if (!any_lane(u() == 1)) return;
  if (any_lane(u() < 0)) return;
  next(u) = select(u() == 1, u(3), u());
});

// It has 2^25 paths.
SCFREE_STENCIL(odd_in_box, (Field<int> u), {
  for (int y = -2; y <= 2; ++y) {
    for (int x = -2; x <= 2; ++x) {
      if (any_lane(u() % 5 == x + 2)) next(u) += select(u() % 5 == x + 2, u(y, x) % 2, 0);
    }
  }
});

/// Cells, and a serial step of them with periodic edges.
struct Model {
  Model(Index row_count, Index column_count, int kinds)
      : rows(row_count), columns(column_count), cells(rows * columns) {
    std::mt19937 random(11);
    // In runs, so that whole sets of lanes skip branches.
    for (Index i = 0; i < rows * columns; ++i)
      cells[i] = i / 70 % 2 == 0 ? 0 : static_cast<int>(random() % kinds);
  }
  int at(Index y, Index x) const {
    return cells[(y + rows) % rows * columns + (x + columns) % columns];
  }
  template <class Update>
  void step(int steps, const Update& update) {
    for (std::vector<int> next(cells.size()); steps > 0; --steps) {
      for (Index i = 0; i < rows * columns; ++i) next[i] = update(i / columns, i % columns);
      cells.swap(next);
    }
  }

  Index rows;
  Index columns;
  std::vector<int> cells;
};

constexpr SweepOptions five_steps{.steps = 5, .boundary = Boundary::periodic};

TEST_CASE("a read under any_lane gives the unguarded result") {
  on_each(path_setups(), [](Runtime& runtime) {
    const Model wet(61, 203, 2);
    Model u(61, 203, 101);
    Grid<int> grid(runtime, {u.rows, u.columns}, u.cells);
    sweep(runtime, wet_cells, five_steps, grid, Grid<int>(runtime, {u.rows, u.columns}, wet.cells));
    u.step(5, [&](Index y, Index x) {
      return wet.at(y, x) == 1
                 ? (u.at(y - 1, x) + u.at(y + 1, x) + u.at(y, x - 2) + u.at(y, x + 1)) % 101
                 : u.at(y, x);
    });
    CHECK(grid.gather() == u.cells);

    Model line(1, 3001, 3);
    Grid<int> ring(runtime, {line.columns}, line.cells);
    sweep(runtime, one_branch, five_steps, ring);
    line.step(5, [&](Index y, Index x) { return line.at(y, line.at(y, x) == 1 ? x + 3 : x); });
    CHECK(ring.gather() == line.cells);

    grid.assign(u.cells);
    sweep(runtime, odd_in_box, five_steps, grid);
    u.step(5, [&](Index y, Index x) {
      int sum = u.at(y, x);
      for (int down = -2; down <= 2; ++down) sum += u.at(y + down, x + u.at(y, x) % 5 - 2) % 2;
      return sum;
    });
    CHECK(grid.gather() == u.cells);
  });
}

// The offset is 3 only where a cell is 0x5a5: on one path of 4096.
SCFREE_STENCIL(by_password, (Field<int> u), {
  int word = 0;
  for (int bit = 0; bit < 12; ++bit) word |= any_lane(u() >> bit & 1) << bit;
  next(u) = u(word == 0x5a5 ? 3 : 1);
});

TEST_CASE("a read that no probe has found is an error, unless the radius covers it") {
  std::vector<Setup> setups = lane_setups();
  setups.push_back(device_alone().front());
  on_each(setups, [](Runtime& runtime) {
    Grid<int> ring(runtime, {100}, std::vector<int>(100, 0x5a5));
    check_throws<InputError>([&] { sweep(runtime, by_password, five_steps, ring); },
                             {"by_password", "\"u\" at an offset of 3", "give the sweep a radius"});
    sweep(runtime, by_password, {.steps = 5, .radius = 3, .boundary = Boundary::periodic}, ring);
    CHECK(std::ranges::count(ring.gather(), 0x5a5) == 100);
  });
}

// Only the data keeps `n` within the arrays.
SCFREE_STENCIL(first_few, (Field<int> u, In<int> count), {
  const int offsets[2] = {1, -2};
  Int found[2] = {0, 0};
  for (int n = 0; any_lane(n < count()); ++n) found[n] = select(n < count(), u(offsets[n]), 0);
  next(u) = found[0] + found[1];
});
SCFREE_STENCIL(at_most_two, (Field<int> u, In<int> count), {
  Int found[2] = {0, 0};
  for (int n = 0; any_lane(n < count()); ++n)
    found[n] = select(n < count(), n == 0 ? u(1) : u(-2), 0);
  next(u) = found[0] + found[1];
});

TEST_CASE("a probe makes no loop run further than the data does") {
  on_each({cpu_setups().front(), device_alone().front()}, [](Runtime& runtime) {
    const auto run = [&](const auto& stencil, std::optional<int> radius) {
      Grid<int> ring(runtime, {4}, std::vector{1, 10, 100, 1000});
      sweep(runtime, stencil, {.radius = radius, .boundary = Boundary::periodic}, ring,
            Grid<int>(runtime, {4}, std::vector{2, 0, 1, 2}));
      return ring.gather();
    };
    CHECK(run(first_few, 2) == std::vector{110, 0, 1000, 11});
    CHECK(run(at_most_two, {}) == std::vector{110, 0, 1000, 11});
    check_throws<InputError>([&] { run(first_few, {}); }, {"first_few", "give the sweep a radius"});
  });
}

SCFREE_STENCIL(after_lookup, (Field<int> u, Table<int> t, int far), {
  if (!any_lane(u() > 0)) return;
  const int weight = at(t, far, 0);
  next(u) = select(u() > 0, weight * u(far), 0);
});

TEST_CASE("no read escapes behind a check that fails") {
  on_each({cpu_setups().front(), device_alone().front()}, [](Runtime& runtime) {
    Grid<int> line(runtime, {100}, std::vector<int>(100, 1));
    check_throws<InputError>(
        [&] { sweep(runtime, after_lookup, 1, line, std::vector{1}, 400'000'000); },
        {"after_lookup", "400000000"});
  });
}

SCFREE_STENCIL(walk_out, (Field<int> u), {
  int distance = 0;
  while (any_lane(u(distance) == 0)) ++distance;
});
SCFREE_HELPER(int, is_wet_somewhere, (Int wet), { return any_lane(wet); });
SCFREE_STENCIL(asks_helper, (Field<int> u), {
  if (is_wet_somewhere(u())) next(u) = select(u(), u(1), 0);
});

TEST_CASE("a reach that only the data bounds is refused before any cell changes") {
  Runtime runtime({.device = Path::cpu});
  Grid<int> ring(runtime, {100});
  check_throws<InputError>([&] { sweep(runtime, walk_out, 1, ring); },
                           {"walk_out", "ever further"});
  check_throws<InputError>([&] { sweep(runtime, walk_out, {.radius = 4}, ring); },
                           {"offset of 5", "radius of 4"});
  check_throws<InputError>([&] { sweep(runtime, asks_helper, 1, ring); },
                           {"is_wet_somewhere", "any_lane"});
}

}  // namespace
}  // namespace scfree::test
