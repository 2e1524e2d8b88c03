// How a grid is cut into slabs and tiles.
#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "engine/borders.hpp"
#include "patterns/stencil/tiling.hpp"

namespace scfree::detail {
namespace {

TEST_CASE("a split covers the layers, and gives each share a layer while there are any") {
  CHECK(split_layers({5, 8}, std::vector{1000.0, 0.0, 1.0, 1.0}) == Borders{5, 6, 6, 7, 8});
  CHECK(split_layers({0, 1}, std::vector{1.0, 1000.0}) == Borders{0, 1, 1});
  CHECK(split_layers({3, 3}, std::vector{1.0, 1.0}) == Borders{3, 3, 3});
}

TEST_CASE("tiles cover each layer of each column once") {
  std::mt19937 random(5);
  const auto up_to = [&](Index limit) { return 1 + static_cast<Index>(random() % limit); };
  for (int trial = 0; trial < 300; ++trial) {
    const Range layers{7, 7 + up_to(500)};
    const TileCosts costs{up_to(20), up_to(300), up_to(30), up_to(200), trial % 2 == 0};
    const Tiling tiling = cut_into_tiles(layers, costs);
    std::vector<Index> ends(costs.columns, layers.begin);
    bool joined = true;
    for (Index tile = 0; tile < tiling.count(); ++tile) {
      const Range run = tiling.layers_of(tile);
      joined &= run.begin == std::exchange(ends[tile % costs.columns], run.end) && !run.empty() &&
                run.size() <= costs.longest_run;
    }
    CHECK(joined);
    CHECK(ends == std::vector(costs.columns, layers.end));
  }
  // 33 columns on 528 slots: one wave.
  CHECK(cut_into_tiles({0, 16384}, {33, 528, 20, 4096}).count() == 528);
}

}  // namespace
}  // namespace scfree::detail
