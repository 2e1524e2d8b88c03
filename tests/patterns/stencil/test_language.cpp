// What a stencil may do and may not, against closed forms and values worked by hand.
#include <cmath>
#include <numbers>

#include "patterns/stencil/weighing.hpp"

SCFREE_STENCIL(relax, (Field<float> u),
               { next(u) = (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1)) / 4; });

SCFREE_STENCIL(propagate, (Field<double> now, Field<double> before, In<float> speed), {
  const Double around =
      now(-1, 0, 0) + now(1, 0, 0) + now(0, -1, 0) + now(0, 1, 0) + now(0, 0, -1) + now(0, 0, 1);
  next(now) = 2 * now() - before() + speed() * (around - 6 * now());
  next(before) = now();
});

// Its names are those of OpenCL's built-ins and of the skeleton's variables.
SCFREE_STENCIL(live, (Field<int> step, Field<int> tile, Table<int> sweep, Sum<int> grids), {
  Int neighbours = 0 * tile() - step();
  for (int i = 0; i < 9; ++i) neighbours += step(i / 3 - 1, i % 3 - 1);
  next(step) = at(sweep, step(), neighbours);
  emit(grids, next(step), 1);
});

SCFREE_STENCIL(shift, (Field<float> u, int y, int x), { next(u) = u(y, x); });
SCFREE_STENCIL(scale, (Field<float> u), { next(u) *= radius(u); });
SCFREE_STENCIL(classify, (Field<int> u, Sum<long> counts), {
  next(u) = (u(-radius(u)) + u(radius(u))) / 2 + 1;
  emit_if(u() >= 0, counts, u() % 4, 1);
});
SCFREE_STENCIL(increase, (Field<float> u, Constant<int> by), { next(u) = u() + by; });
SCFREE_STENCIL(add, (Field<float> u, In<float> v), { next(u) += v(); });
SCFREE_STENCIL(measure, (In<float> u, int axis, Max<long> longest),
               { emit(longest, 0, extent(u, axis)); });
SCFREE_STENCIL(tally, (Field<float> u, Sum<int> counts), {
  next(u) = u() + 1;
  emit(counts, (Int)u(), 1);
});

namespace scfree::test {
namespace {

TEST_CASE("a grid starts from values, and a number is the steps") {
  on_each(device_alone(), [](Runtime& runtime) {
    const std::vector<float> values{1, 2, 3};
    Grid<float> grid(runtime, {3}, values);
    sweep(runtime, increase, 5, grid, 2);
    CHECK(grid.gather() == std::vector<float>{11, 12, 13});
    check_throws<InputError>(
        [&] {
          return Grid<float>(runtime, {2, 2}, values);
        },
        {"4 cells", "3 values"});
  });
}

TEST_CASE("a spike spreads as worked by hand, wherever the CPU and the device divide the grid") {
  on_each(with(path_setups(), &Options::scheduler, Scheduler::static_even), [](Runtime& runtime) {
    Grid<float> grid(runtime, {5, 5});
    grid.assign(std::vector{16.0F}, 12);
    sweep(runtime, relax, {.steps = 2}, grid);
    CHECK(grid.gather() == std::vector<float>{0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 0, 0, 4,
                                              0, 0, 0, 2, 0, 2, 0, 0, 0, 0, 0, 0});

    // The border stays in the middle, and the spike moves past it.
    for (Index row = 3; row < 11; ++row) {
      Grid<float> tall(runtime, {14, 5});
      tall.assign(std::vector{16.0F}, row * 5 + 2);
      sweep(runtime, relax, {.steps = 2}, tall);
      CHECK(tall.gather({(row - 2) * 5, (row + 3) * 5}) ==
            std::vector<float>{0, 0, 1, 0, 0, 0, 2, 0, 2, 0, 0, 0, 4,
                               0, 0, 0, 2, 0, 2, 0, 0, 0, 1, 0, 0});
    }
  });
}

TEST_CASE("a standing wave of two fields swings at its closed-form frequency") {
  static constexpr std::array<Index, 3> extents{20, 12, 70};
  static constexpr float speed = 0.25F;
  constexpr int steps = 31;
  const auto angle = [](int axis) {
    return 2 * std::numbers::pi / static_cast<double>(extents.at(axis));
  };
  const auto mode = [&](Index cell) {
    const std::array<Index, 3> at{cell / (extents[1] * extents[2]), cell / extents[2] % extents[1],
                                  cell % extents[2]};
    double value = 1;
    for (int axis = 0; axis < 3; ++axis)
      value *= std::sin(angle(axis) * static_cast<double>(at.at(axis)) + 1);
    return value;
  };
  const double frequency =
      std::acos(1 + speed * (std::cos(angle(0)) + std::cos(angle(1)) + std::cos(angle(2)) - 3));

  on_each(path_setups(), [&](Runtime& runtime) {
    const std::vector<Index> shape(extents.begin(), extents.end());
    const auto at_time = [&](double time) {
      return Grid<double>(runtime, shape, [&](Range cells, std::span<double> values) {
        for (Index i = 0; i < cells.size(); ++i)
          values[i] = std::cos(frequency * time) * mode(cells.begin + i);
      });
    };
    Grid<double> now = at_time(0);
    Grid<double> before = at_time(-1);
    const Grid<float> speeds(
        runtime, shape, [](Range, std::span<float> values) { std::ranges::fill(values, speed); });
    sweep(runtime, propagate, {.steps = steps, .boundary = Boundary::periodic}, now, before,
          speeds);

    const auto near = [](double a, double b) { return std::abs(a - b) < 1e-12; };
    CHECK(std::ranges::equal(now.gather(), at_time(steps).gather(), near));
    CHECK(std::ranges::equal(before.gather(), at_time(steps - 1).gather(), near));
  });
}

TEST_CASE("a glider goes round a torus, and a field that is not assigned keeps its values") {
  on_each(path_setups(), [](Runtime& runtime) {
    constexpr Index side = 9;
    std::vector<int> glider(side * side);
    for (const Index cell : {Index{1}, side + 2, 2 * side, 2 * side + 1, 2 * side + 2})
      glider[cell] = 1;
    Grid<int> board = grid_of(runtime, {side, side}, glider);
    Grid<int> untouched = grid_of(runtime, {side, side}, glider);
    std::vector<int> rules{0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0};
    const Array<int> table = rows_of(runtime, rules, 9);
    std::vector<long> counts(2);

    sweep(runtime, live, {.steps = 4, .boundary = Boundary::periodic}, board, untouched, table,
          counts);
    CHECK(board.gather({side + 1, side + 4}) == std::vector{0, 1, 0});
    CHECK(untouched.gather() == glider);
    sweep(runtime, live, {.steps = 4 * side - 4, .boundary = Boundary::periodic}, board, untouched,
          table, counts);
    CHECK(board.gather() == glider);
    CHECK(counts == std::vector<long>{2 * (side * side - 5), 10});
  });
}

TEST_CASE("a read beyond the radius is refused before any cell changes") {
  Runtime runtime({.device = Path::cpu});
  const std::vector<float> values = random_values<float>(30, 1);
  Grid<float> grid = grid_of(runtime, {5, 6}, values);
  check_throws<InputError>([&] { sweep(runtime, shift, {.radius = 1}, grid, 0, 2); },
                           {"shift", "test_language.cpp:", "reads u(0, 2)", "radius of 1"});
  check_throws<InputError>([&] { sweep(runtime, shift, {.radius = 2}, grid, -3, 0); },
                           {"reads u(-3, 0)"});
  check_throws<InputError>([&] { sweep(runtime, relax, {.radius = 0}, grid); }, {"radius of 0"});
  CHECK(grid.gather() == values);

  sweep(runtime, shift, {.boundary = Boundary::periodic}, grid, 0, 2);
  CHECK(grid.gather({0, 1}).front() == values[2]);
}

SCFREE_STENCIL(lift, (Field<float> u, short by), { next(u) += by; });

TEST_CASE("integers have their values in each call, whether they are compiled in or not") {
  on_each(device_alone(), [](Runtime& runtime) {
    Grid<float> grid(runtime, {3});
    for (const int by : {-1, 20, 300, 4000, -1, 5}) sweep(runtime, lift, {.radius = 0}, grid, by);
    CHECK(grid.gather() == std::vector<float>(3, 4323));
  });
}

TEST_CASE("the radius sets how many layers are fixed, and by default is what is read") {
  Runtime runtime({.device = Path::cpu});
  Grid<float> grid(runtime, {7});
  const Grid<float> ones = grid_of(runtime, {7}, std::vector(7, 1.0F));
  sweep(runtime, add, {.steps = 3, .radius = 2}, grid, ones);
  sweep(runtime, add, {.steps = 0}, grid, ones);
  CHECK(grid.gather() == std::vector<float>{0, 0, 3, 3, 3, 0, 0});
  sweep(runtime, add, {}, grid, ones);
  CHECK(grid.gather() == std::vector<float>{1, 1, 4, 4, 4, 1, 1});
}

TEST_CASE("wrong arguments are refused by name") {
  Runtime runtime({.device = Path::cpu});
  Runtime other({.device = Path::cpu});
  Grid<float> grid(runtime, {4, 5});
  Grid<float> line(runtime, {20});
  long longest = 0;
  const auto refused = [](const auto& action, std::initializer_list<std::string> parts) {
    check_throws<InputError>(action, parts);
  };
  refused([&] { sweep(runtime, relax, {}, line); },
          {"relax", "one offset for each axis", "20 cells"});
  refused([&] { sweep(runtime, add, {}, grid, line); }, {"\"v\" has 20 cells", "\"u\" has 4 x 5"});
  refused([&] { sweep(runtime, add, {}, grid, grid); }, {"\"v\" is also that for \"u\""});
  refused([&] { sweep(other, relax, {}, grid); }, {"another runtime"});
  refused([&] { sweep(runtime, relax, {.steps = -1}, grid); }, {"-1 steps"});
  refused([&] { sweep(runtime, relax, {.radius = -1}, grid); }, {"radius of -1"});
  refused([&] { sweep(runtime, measure, {}, grid, 2, longest); }, {"axis 2 of \"u\""});
  refused([&] { sweep(runtime, scale, {}, grid); }, {"asks for its radius"});
  refused([&] { sweep(runtime, shift, {}, grid, 60'000, 60'000); }, {"reaches too far"});
  refused([&] { Grid<float>(runtime, {20}, [&](Range cells, auto) { line.gather(cells); }); },
          {"making or reading a grid"});
  refused([&] { Grid<float>(runtime, {}); }, {"1 to 3 dimensions"});
  refused([&] { Grid<float>(runtime, {2, 2, 2, 2}); }, {"[2, 2, 2, 2]"});
  refused([&] { Grid<float>(runtime, {3, 0}); }, {"at least 1"});
  refused([&] { Grid<float>(runtime, {1, 1 << 20, 1 << 20}); }, {"2^30"});
  refused([&] { grid.gather({15, 21}); }, {"cells 15 to 21", "20 cells"});
  refused([&] { grid.assign(std::vector(2, 1.0F), 19); }, {"cells 19 to 21"});

  sweep(runtime, measure, {}, grid, 1, longest);
  CHECK(longest == 5);
}

TEST_CASE("every cell emits to the key that its value picks, also in a group that is not full") {
  on_each(device_alone(), [](Runtime& runtime) {
    // The greater radius is beyond local memory.
    for (const int radius : {1, 5000}) {
      for (const Index cells : {1, 5, 3666}) {
        Grid<int> grid(runtime, {cells});
        std::vector<long> counts(4);
        sweep(runtime, classify, {7, radius, Boundary::periodic}, grid, counts);
        CHECK(counts == std::vector<long>{0, 0, cells, 0});
        CHECK(grid.gather() == std::vector<int>(cells, 7));
      }
    }
  });
}

TEST_CASE("a key out of range fails the sweep, and leaves the totals and the runtime usable") {
  on_each({path_setups()[0], path_setups()[4]}, [](Runtime& runtime) {
    Grid<float> grid(runtime, {50, 3});
    std::vector<long> counts(3);
    const SweepOptions options{.steps = 3, .radius = 0};
    sweep(runtime, tally, options, grid, counts);
    check_throws<InputError>([&] { sweep(runtime, tally, options, grid, counts); },
                             {"key 5", "\"counts\""});
    CHECK(counts == std::vector<long>{0, 0, 150});

    grid.assign(std::vector(150, -1.0F));
    sweep(runtime, tally, options, grid, counts);
    CHECK(counts == std::vector<long>{0, 150, 150});
  });
}

}  // namespace
}  // namespace scfree::test
