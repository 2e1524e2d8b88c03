// Borders and tiles, against simulated workers.
#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "patterns/stencil/balance.hpp"
#include "patterns/stencil/tiling.hpp"

namespace scfree::detail {
namespace {

struct Simulated {
  double rate;          // Layers a second.
  double halo_seconds;  // What it waits in a pass that it shares.
};

struct Outcome {
  Borders borders;
  int moves = 0;
  double seconds = 0;
};

/// For its first `slow_passes`, the last worker has a hundredth of its rate.
Outcome simulate(const std::vector<Simulated>& workers, int passes, double moving_seconds,
                 double noise = 0, int slow_passes = 0) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> jitter(1 - noise, 1 + noise);
  Balance balance({.fewest_laps = 2, .min_gain = 0.05, .may_leave_out = true});
  Outcome outcome{split_layers({0, 1000}, std::vector(workers.size(), 1.0))};
  for (int pass = 1; pass <= passes; ++pass) {
    std::vector<Balance::TimingSample> laps;
    for (int i = 0; i < std::ssize(workers); ++i) {
      const auto layers = static_cast<double>(slab_of(outcome.borders, i).size());
      const double slowness = pass <= slow_passes && i + 1 == std::ssize(workers) ? 100 : 1;
      const double busy = slowness * layers / workers[i].rate * jitter(random);
      laps.push_back({layers, busy + (layers < 1000 ? workers[i].halo_seconds : 0), busy});
    }
    outcome.seconds += std::ranges::max(laps, {}, &Balance::TimingSample::seconds).seconds;
    const auto shares = balance.review(laps, passes - pass, moving_seconds);
    if (!shares) continue;
    outcome = {split_layers({0, 1000}, *shares), outcome.moves + 1,
               outcome.seconds + moving_seconds};
    balance.restart();
  }
  return outcome;
}

TEST_CASE("borders follow speed, and noise does not move them") {
  const Outcome uneven = simulate({{3000, 0}, {1000, 0}}, 100, 1);
  CHECK(uneven.borders == Borders{0, 750, 1000});
  CHECK(uneven.moves == 1);
  CHECK(simulate({{1000, 0}, {1000, 0}, {1000, 0}}, 200, 1, 0.03).moves == 0);
}

TEST_CASE("a worker that gains too little is left out") {
  CHECK(simulate({{50'000, 0}, {1000, 0}}, 20, 0.1).borders == Borders{0, 1000, 1000});
  CHECK(simulate({{1000, 0}, {20'000, 0}, {20'000, 0}}, 20, 0.1).borders ==
        Borders{0, 0, 500, 1000});
  CHECK(simulate({{2000, 0.3}, {1000, 0.3}}, 20, 0.1).borders == Borders{0, 1000, 1000});
}

TEST_CASE("a worker that was left out for a slow start gets its share back") {
  const std::vector<Simulated> workers{{1e6, 0}, {3e6, 0}};
  CHECK(simulate(workers, 20, 1e-3, 0, 5).borders == Borders{0, 1000, 1000});
  CHECK(simulate(workers, 3000, 1e-3, 0, 5).borders == Borders{0, 250, 1000});
}

TEST_CASE("measuring a slow worker again takes at most 5% of the time, and later far less") {
  const std::vector<Simulated> workers{{1e6, 0}, {2e4, 0}};
  const double settling = simulate(workers, 3, 5e-3).seconds;
  const auto slowdown = [&](int passes) {
    return (simulate(workers, passes, 5e-3).seconds - settling) / (passes * 1e-3);
  };
  for (int passes = 100; passes < 30'000; passes += passes / 4) CHECK(slowdown(passes) < 1.05);
  CHECK(slowdown(100'000) < 1.005);
  CHECK(simulate(workers, 100'000, 5e-3).moves > 5);
}

TEST_CASE("a move that cannot pay for itself is not made") {
  CHECK(simulate({{1500, 0}, {1000, 0}}, 10, 100).moves == 0);
  CHECK(simulate({{1500, 0}, {1000, 0}}, 1000, 100).moves == 1);
}

TEST_CASE("a split covers the layers, and gives each share a layer while there are any") {
  CHECK(split_layers({5, 8}, std::vector{1000.0, 0.0, 1.0, 1.0}) == Borders{5, 6, 6, 7, 8});
  CHECK(split_layers({0, 1}, std::vector{1.0, 1000.0}) == Borders{0, 1, 1});
  CHECK(split_layers({3, 3}, std::vector{1.0, 1.0}) == Borders{3, 3, 3});
}

TEST_CASE("tiles cover each layer of each column once") {
  std::mt19937 random(5);
  const auto up_to = [&](Index most) { return 1 + static_cast<Index>(random() % most); };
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
