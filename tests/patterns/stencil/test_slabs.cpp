// Where layers are, and what moves. These cases also run on several ranks.
#include <atomic>

#include "patterns/stencil/weighing.hpp"

SCFREE_STENCIL(creep, (Field<float> u), { next(u) = u(-1); });
SCFREE_STENCIL(descend, (Field<float> u), { next(u) = u(-1, 0) + 0 * u(0, 1); });
SCFREE_STENCIL(descend_and_add, (Field<float> u, In<float> more), { next(u) = u(-1, 0) + more(); });

// The first 100 rows take an effort that changes no value.
SCFREE_STENCIL(toil, (Field<double> u), {
  Double wasted = u();
  if (any_lane(coordinate(u, 0) < 100)) {
    for (int i = 0; i < 2000; ++i) wasted = sqrt(wasted * wasted + 1);
  }
  next(u) = u(-1, 0) + 0 * wasted;
});

namespace scfree::test {
namespace {

/// Cell (y, x) holds y, so after `steps` periodic steps of `descend` it holds y - steps.
template <class T>
Grid<T> numbered_rows(Runtime& runtime, Index rows, Index columns) {
  return Grid<T>(runtime, {rows, columns}, [&](Range cells, std::span<T> values) {
    for (Index i = 0; i < cells.size(); ++i) {
      const Index row = (cells.begin + i) / columns;
      values[i] = static_cast<T>(row);
    }
  });
}

template <class T>
void check_descended(const Grid<T>& grid, Index steps) {
  const Index rows = grid.extents()[0];
  const std::vector<T> values = grid.gather();
  Index wrong = 0;
  for (Index cell = 0; cell < grid.cells(); ++cell) {
    const Index row = (cell / grid.extents()[1] + rows - steps % rows) % rows;
    wrong += values[cell] != static_cast<T>(row);
  }
  CHECK(wrong == 0);
}

Index copied(const Runtime& runtime) {
  return on_devices(runtime.cluster_report(), &WorkerReport::bytes_copied);
}

Index computed(const Report& report) {
  Index cells = 0;
  for (const WorkerReport& worker : report.workers) cells += worker.elements;
  return cells;
}

TEST_CASE("after the first upload, the bytes copied follow the halos and not the grid") {
  constexpr Index steps = 30;
  const auto copied_by = [&](Index rows, Index columns) {
    Runtime runtime(
        {.device = Path::discrete, .cpu_threads = 1, .scheduler = Scheduler::static_even});
    Grid<float> grid = numbered_rows<float>(runtime, rows, columns);
    const SweepOptions options{.steps = steps, .boundary = Boundary::periodic};
    sweep(runtime, descend, options, grid);
    const Index first = copied(runtime);
    CHECK(first >= rows * columns * 4 / 2);
    sweep(runtime, descend, options, grid);
    const Index second = copied(runtime) - first;
    check_descended(grid, 2 * steps);
    const Report report = runtime.cluster_report();
    CHECK(computed(report) == 2 * steps * rows * columns);
    CHECK(on_devices(report, &WorkerReport::elements) == steps * rows * columns);
    return second;
  };
  // For each step a row goes out, and one comes in, at both ends of each device's layers.
  const Index ranks = Cluster::world().size();
  const Index halos = ranks * steps * 4 * Index{sizeof(float)};
  CHECK(copied_by(60 * ranks, 50) == halos * 50);
  CHECK(copied_by(600 * ranks, 50) == halos * 50);
  CHECK(copied_by(60 * ranks, 150) == halos * 150);
}

TEST_CASE("a device that has the whole grid copies nothing more, and a fused one nothing at all") {
  const SweepOptions options{.steps = 17, .boundary = Boundary::periodic};
  Runtime alone({.device = Path::discrete, .cpu_threads = 0, .cluster = Cluster::alone()});
  Grid<float> resident = numbered_rows<float>(alone, 300, 40);
  for (int call = 0; call < 3; ++call) sweep(alone, descend, options, resident);
  CHECK(copied(alone) == 300 * 40 * 4);
  check_descended(resident, 3 * 17);

  on_each({path_setups()[1], path_setups()[2]}, [&](Runtime& runtime) {
    Grid<float> grid = numbered_rows<float>(runtime, 300, 40);
    sweep(runtime, descend, options, grid);
    check_descended(grid, 17);
    CHECK(copied(runtime) == 0);
  });
}

TEST_CASE("cells assigned between sweeps reach the devices and the halos") {
  on_each(path_setups(), [](Runtime& runtime) {
    Grid<float> grid(runtime, {40, 3});
    const SweepOptions options{.steps = 2, .boundary = Boundary::periodic};
    std::vector<float> expected(grid.cells());
    for (Index cell = 1; cell + 5 < grid.cells(); cell += 11) {
      const std::vector<float> some = random_values<float>(5, cell);
      grid.assign(some, cell);
      std::ranges::copy(some, expected.begin() + cell);
      sweep(runtime, descend, options, grid);
      std::rotate(expected.begin(), expected.end() - 6, expected.end());
    }
    CHECK(grid.gather() == expected);
  });
}

TEST_CASE("stencils with unequal room on a device take turns on one grid") {
  Runtime runtime({.device = Path::discrete,
                   .cpu_threads = 1,
                   .scheduler = Scheduler::static_even,
                   .device_memory = 120 << 10});
  const Index rows = 160 * Index{runtime.cluster().size()};
  Grid<float> grid = numbered_rows<float>(runtime, rows, 100);
  const Grid<float> zeros(runtime, {rows, 100});
  const SweepOptions options{.steps = 3, .boundary = Boundary::periodic};
  for (int turn = 0; turn < 20; ++turn) {
    sweep(runtime, descend, options, grid);
    sweep(runtime, descend_and_add, options, grid, zeros);
  }
  check_descended(grid, 120);
  CHECK(on_devices(runtime.report(), &WorkerReport::elements) == 120 * 80 * 100);
}

TEST_CASE("each rank reads only its own slab") {
  Runtime runtime({.device = Path::cpu});
  const Index ranks = runtime.cluster().size();
  std::atomic<Index> read = 0;
  const Grid<float> grid(runtime, {10 * ranks, 7},
                         [&](Range cells, std::span<float>) { read += cells.size(); });
  CHECK(read == 70);
}

TEST_CASE("a rank that is far slower gives up layers, unless the split is static") {
  const Cluster world = Cluster::world();
  if (world.size() == 1) return;
  for (const Scheduler scheduler : {Scheduler::adaptive, Scheduler::static_even}) {
    Runtime runtime({.device = Path::cpu, .cpu_threads = 1, .scheduler = scheduler});
    const Index rows = 100 * Index{world.size()};
    Grid<double> grid = numbered_rows<double>(runtime, rows, 64);
    const auto run = [&] {
      const Index before = computed(runtime.report());
      sweep(runtime, toil, {.boundary = Boundary::periodic}, grid);
      return (computed(runtime.report()) - before) / 64;
    };
    CHECK(run() == 100);
    Index layers = 100;
    for (int call = 0; call < 19; ++call) layers = std::min(layers, run());
    if (world.rank() == 0) CHECK((layers < 100) == (scheduler == Scheduler::adaptive));
    check_descended(grid, 20);
  }
}

TEST_CASE("a device with no room for a layer and its halos is refused on every rank") {
  const Index room = Cluster::world().rank() == 0 ? 16 << 10 : 1 << 20;
  Runtime runtime({.device = Path::discrete, .cpu_threads = 0, .device_memory = room});
  Grid<float> grid = numbered_rows<float>(runtime, 70, 1000);
  const SweepOptions options{.steps = 5, .boundary = Boundary::periodic};
  check_throws<DeviceError>([&] { sweep(runtime, descend, options, grid); },
                            {"descend", "3 layers", "`device_memory`"});
  check_descended(grid, 0);

  Grid<float> narrow = numbered_rows<float>(runtime, 70, 10);
  sweep(runtime, descend, options, narrow);
  check_descended(narrow, 5);
}

TEST_CASE("grids of more than 2^31 cells" * doctest::test_suite("gpu") * doctest::skip()) {
  require_gpu();
  constexpr Index columns = 50'000;
  constexpr Index cells = 44'000 * columns;
  on_each(with(std::vector{path_setups()[4]}, &Options::scheduler, Scheduler::static_even),
          [](Runtime& runtime) {
            const SweepOptions options{.steps = 3, .boundary = Boundary::periodic};
            // Marks move from the CPU's end round to the device's, and within the CPU's half.
            Grid<float> plane(runtime, {cells / columns, columns});
            plane.assign(std::vector{1.0F}, cells - 1);
            plane.assign(std::vector{2.0F}, cells - 4 * columns);
            sweep(runtime, descend, options, plane);
            CHECK(plane.gather({3 * columns - 2, 3 * columns + 1}) == std::vector<float>{0, 1, 0});
            CHECK(plane.gather({cells - columns, cells - columns + 2}) == std::vector<float>{2, 0});
          });
  on_each(device_alone(), [](Runtime& runtime) {
    for (const std::vector<Index>& extents : {std::vector{cells}, {cells / columns, columns}}) {
      Grid<float> grid(runtime, extents);
      const Index layer = cells / extents[0];
      grid.assign(std::vector{1.0F}, cells - 4 * layer);
      const SweepOptions options{.steps = 3, .boundary = Boundary::periodic};
      extents.size() == 1 ? sweep(runtime, creep, options, grid)
                          : sweep(runtime, descend, options, grid);
      CHECK(grid.gather({cells - layer - 1, cells - layer + 1}) == std::vector<float>{0, 1});
    }
  });
}

}  // namespace
}  // namespace scfree::test
