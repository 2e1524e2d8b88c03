// Random grids against the serial reference. These cases also run on several ranks.
#include "patterns/stencil/weighing.hpp"

namespace scfree::test {
namespace {

/// What takes a kernel of its own.
struct Kind {
  int dimensions;
  int radius;
  Boundary boundary;
  Shape shape;
};

template <class T>
void check_kind(Runtime& runtime, const Kind& kind, int grids, Index max_cells,
                Index fewest_steps = 2) {
  static std::mt19937 random(7);
  const auto check = [&](const std::vector<Index>& extents) {
    const Index steps = fewest_steps == 1 ? 1 : 2 + static_cast<Index>(random() % 10);
    check_weighing<T>(runtime, {extents, {steps, kind.radius, kind.boundary}, kind.shape});
  };
  check(std::vector<Index>(kind.dimensions, 1));
  for (int grid = 0; grid < grids; ++grid)
    check(random_extents(random, kind.dimensions, max_cells));
}

/// Between them they have every skeleton, boundary and shape.
constexpr std::array<Kind, 5> few_kinds{{{1, 2, Boundary::periodic, Shape::star},
                                         {2, 1, Boundary::fixed, Shape::star},
                                         {2, 2, Boundary::clamp, Shape::box},
                                         {3, 1, Boundary::periodic, Shape::star},
                                         {3, 9, Boundary::clamp, Shape::star}}};

std::vector<Kind> all_kinds(std::initializer_list<int> radii) {
  std::vector<Kind> kinds;
  for (const int dimensions : {1, 2, 3}) {
    for (const int radius : radii) {
      for (const Boundary boundary : all_boundaries) {
        kinds.push_back({dimensions, radius, boundary, Shape::star});
        if (dimensions > 1 && radius > 0 && radius * dimensions < 10)
          kinds.push_back({dimensions, radius, boundary, Shape::box});
      }
    }
  }
  return kinds;
}

/// Like `on_each`, but a rank may have had no layers for its device.
template <class Body>
void on_each_in_cluster(const std::vector<Setup>& setups, const Body& body) {
  for (const Setup& setup : setups) {
    INFO("setup: ", setup.name);
    Runtime runtime(setup.options);
    body(runtime);
    CHECK((on_devices(runtime.cluster_report(), &WorkerReport::tasks) > 0) == setup.has_device());
  }
}

TEST_CASE("the CPU matches the reference for every kind of stencil") {
  const bool alone = Cluster::world().size() == 1;
  on_each(alone ? lane_setups() : std::vector{cpu_setups().front()}, [&](Runtime& runtime) {
    for (const Kind& kind : all_kinds({0, 1, 2, 5})) {
      check_kind<float>(runtime, kind, alone ? 2 : 1, 4000);
      if (alone) check_kind<double>(runtime, kind, 1, 4000, kind.radius == 1 ? 1 : 2);
    }
  });
}

TEST_CASE("the CPU matches the reference on grids of many tiles") {
  on_each({cpu_setups()[1]}, [&](Runtime& runtime) {
    for (const Boundary boundary : all_boundaries) {
      check_weighing<float>(runtime, {{100'003}, {29, 2, boundary}});
      check_weighing<float>(runtime, {{9001}, {2, 3000, boundary}});
      check_weighing<double>(runtime, {{41, 6007}, {7, 1, boundary}, Shape::box});
      check_weighing<double>(runtime, {{11, 131, 301}, {5, 1, boundary}});
    }
  });
}

TEST_CASE("devices match the reference, alone and beside the CPU") {
  const int grids = Cluster::world().size() == 1 ? 6 : 2;
  on_each_in_cluster(device_setups("live", Transport::automatic), [&](Runtime& runtime) {
    for (const Kind& kind : few_kinds) check_kind<float>(runtime, kind, grids, 20'000);
  });
}

TEST_CASE("every transport, scheduler and lesser device gives the same values") {
  if (Cluster::world().size() > 1) return;
  on_each(all_setups(), [&](Runtime& runtime) {
    check_weighing<float>(runtime, {{211, 150}, {8, 1, Boundary::fixed}}, 3);
  });
}

TEST_CASE("a grid larger than the device's memory streams through it") {
  const std::vector setups =
      with(device_setups("live", Transport::automatic), &Options::device_memory, 64 << 10);
  on_each_in_cluster(setups, [&](Runtime& runtime) {
    check_weighing<float>(runtime, {{60'001}, {7, 2, Boundary::periodic}});
    check_weighing<float>(runtime, {{601, 97}, {7, 1, Boundary::fixed}}, 2);
    check_weighing<float>(runtime, {{401, 97}, {4, 2, Boundary::clamp}, Shape::box});
    check_weighing<float>(runtime, {{41, 31, 37}, {3, 1, Boundary::periodic}});
  });
}

template <class T>
void check_on_gpu(int dimensions) {
  require_gpu();
  on_each({device_setups("live", Transport::automatic)[3]}, [&](Runtime& runtime) {
    for (const Kind& kind : all_kinds({1, 2, 4})) {
      if (kind.dimensions != dimensions) continue;
      check_kind<T>(runtime, kind, 5, 200'000 / (kind.radius * kind.radius));
      if (kind.radius == 1) check_kind<T>(runtime, kind, 2, 200'000, 1);
    }
    for (const Boundary boundary : all_boundaries)
      check_kind<T>(runtime, {dimensions, dimensions == 1 ? 2000 : 40, boundary, Shape::star}, 2,
                    3000);
  });
}

TEST_SUITE("gpu" * doctest::skip()) {
  TEST_CASE_TEMPLATE("every kind in 1-D", T, float, double) { check_on_gpu<T>(1); }
  TEST_CASE_TEMPLATE("every kind in 2-D", T, float, double) { check_on_gpu<T>(2); }
  TEST_CASE_TEMPLATE("every kind in 3-D", T, float, double) { check_on_gpu<T>(3); }

  TEST_CASE("grids of more tiles than groups, in groups of any size") {
    require_gpu();
    for (const std::vector<Setup>& setups :
         {transport_setups(), with(device_alone(), &Options::group_size, 96),
          with(device_alone(), &Options::group_size, 7)}) {
      on_each(setups, [&](Runtime& runtime) {
        check_weighing<float>(runtime, {{1500, 1100}, {13, 1, Boundary::periodic}});
        check_weighing<float>(runtime, {{100, 130, 140}, {5, 1, Boundary::fixed}});
      });
    }
  }
}

}  // namespace
}  // namespace scfree::test
