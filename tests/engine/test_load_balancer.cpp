// The division of data among simulated workers.
#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "engine/load_balancer.hpp"

namespace scfree::detail {
namespace {

using doctest::Approx;

/// A worker takes `overhead`, and `alone` seconds for all of the data.
struct Pace {
  double alone;
  double overhead = 0;
};

struct Simulation {
  explicit Simulation(LoadBalancer steered) : balancer(std::move(steered)) {}
  /// The CPU and some devices.
  explicit Simulation(int devices = 1, Rebalancing rebalancing = Rebalancing::always,
                      Migration migration = Migration::whole)
      : balancer(rebalancing, true, migration) {
    for (int device = 1; device <= devices; ++device) balancer.admit(device, false);
  }

  void run(int passes, const std::vector<Pace>& paces, std::uint64_t loop = 0) {
    std::uniform_real_distribution<double> jitter(1 - noise, 1 + noise);
    for (int pass = 1; pass <= passes; ++pass) {
      if (balancer.pending()) {
        balancer.applied();
        owned.assign(balancer.shares().begin(), balancer.shares().end());
        ++moves;
        seconds += moving_seconds;
      }
      std::vector<TimingSample> samples(paces.size());
      for (std::size_t worker = 0; worker < owned.size(); ++worker) {
        const double busy = paces[worker].overhead + owned[worker] * paces[worker].alone;
        if (owned[worker] > 0) samples[worker] = {owned[worker], busy * jitter(random)};
      }
      const double pass_seconds = std::ranges::max(samples, {}, &TimingSample::seconds).seconds +
                                  (std::ranges::max(owned) < 1 ? exchange_seconds : 0);
      const double passes_left = knows_length ? passes - pass : 0;
      balancer.record({loop, samples, pass_seconds, passes_left}, moving_seconds);
      seconds += pass_seconds;
    }
  }
  [[nodiscard]] double on_device() const { return balancer.share_of(1); }

  LoadBalancer balancer;
  std::vector<double> owned;
  double exchange_seconds = 0;
  double moving_seconds = 1;
  double noise = 0;
  bool knows_length = false;
  std::mt19937 random{3};
  int moves = 0;  ///< With the first division.
  double seconds = 0;
};

TEST_CASE("workers of like speed share by their speeds, and then stay") {
  Simulation simulation;
  CHECK(simulation.on_device() == 0.5);
  simulation.run(200, {{3}, {1}});
  CHECK(simulation.on_device() == Approx(0.75));
  CHECK(simulation.moves == 2);
}

TEST_CASE("noise moves nothing") {
  Simulation simulation;
  simulation.noise = 0.03;
  simulation.knows_length = true;
  simulation.run(200, {{1}, {1}});
  CHECK(simulation.moves == 1);
}

TEST_CASE("a worker is left out if it adds little, or less than sharing costs") {
  Simulation slow;
  slow.run(50, {{1}, {12}});
  CHECK(slow.on_device() == 0);

  Simulation two_devices(2);
  two_devices.run(20, {{20}, {1}, {1}});
  CHECK(two_devices.owned == std::vector{0.0, 0.5, 0.5});

  Simulation costly;
  costly.exchange_seconds = 1;
  costly.run(50, {{1.2}, {1}});
  CHECK(costly.on_device() == 1);
}

TEST_CASE("no rank is left out") {
  Simulation ranks(LoadBalancer::between_ranks(Rebalancing::always));
  ranks.owned = {0.5, 0.5};
  ranks.run(3000, {{1}, {49}});
  CHECK(ranks.owned[1] == Approx(0.02));
  CHECK(ranks.moves == 1);
}

TEST_CASE("a dominant device takes all, and gives small data back to a CPU that was faster") {
  Simulation simulation(0);
  simulation.moving_seconds = 0.01;
  const std::vector<Pace> paces{{20e-6}, {1e-6, 70e-6}};
  simulation.run(10, paces);
  simulation.balancer.admit(1, true);
  CHECK(simulation.on_device() == 1);
  simulation.run(2000, paces);
  CHECK(simulation.on_device() == 0);
}

TEST_CASE("a worker that was left out for a slow start gets its share back") {
  Simulation simulation;
  simulation.run(5, {{3}, {100}});
  CHECK(simulation.on_device() == 0);
  simulation.run(3000, {{3}, {1}});
  CHECK(simulation.on_device() == Approx(0.75));
}

TEST_CASE("a device that was only assumed to be dominant is in time compared with the CPU") {
  Simulation simulation(0);
  simulation.balancer.admit(1, true);
  simulation.run(3000, {{1}, {12}});
  CHECK(simulation.on_device() == 0);
}

TEST_CASE("where a move copies only what changes owner, the CPU is measured at once") {
  for (const Rebalancing rebalancing : {Rebalancing::once, Rebalancing::always}) {
    for (const double on_device : {12.0, 1 / 3.0, 1 / 30.0}) {
      Simulation simulation(0, rebalancing, Migration::incremental);
      simulation.moving_seconds = 0.1;
      simulation.balancer.admit(1, true);
      CHECK(simulation.on_device() > 0.95);
      simulation.run(8, {{1}, {on_device}});
      CHECK(simulation.on_device() == Approx(on_device > 1 ? 0 : on_device > 0.1 ? 0.75 : 1));
    }
  }
}

TEST_CASE("measuring a slow worker again takes at most 5% of the time, and later far less") {
  Simulation simulation(0);
  simulation.moving_seconds = 50;
  simulation.balancer.admit(1, true);
  double worst = 0;
  for (int passes = 2000; passes <= 200'000; passes += 2000) {
    simulation.run(2000, {{25}, {1}});
    worst = std::max(worst, (simulation.seconds - simulation.moving_seconds) / passes);
  }
  CHECK(worst < 1.05);
  CHECK(simulation.seconds < 1.005 * 200'000);
  CHECK(simulation.moves > 5);
}

TEST_CASE("a move waits until it has become worth its cost") {
  Simulation simulation;
  simulation.moving_seconds = 100;
  simulation.run(100, {{3}, {1}});
  CHECK(simulation.on_device() == 0.5);
  simulation.run(100, {{3}, {1}});
  CHECK(simulation.on_device() > 0.7);
}

TEST_CASE("a move is made at once if the passes that are sure to follow pay for it") {
  for (const int passes : {10, 2000}) {
    Simulation simulation;
    simulation.moving_seconds = 100;
    simulation.knows_length = true;
    simulation.run(passes, {{1}, {1.5}});
    CHECK(simulation.moves == (passes == 10 ? 1 : 2));
    CHECK(simulation.seconds < 100 * simulation.moves + 0.6 * passes + 2);
  }
}

TEST_CASE("loops weigh by the time that they take in all") {
  Simulation simulation;
  for (int step = 0; step < 50; ++step) {
    simulation.run(1, {{4}, {1}}, 1);
    simulation.run(2, {{0.25}, {0.25}}, 2);
  }
  CHECK(simulation.on_device() == Approx(0.75).epsilon(0.02));
}

TEST_CASE("a policy may have the shares never move, or move once") {
  Simulation never(0, Rebalancing::never);
  never.balancer.admit(1, true);
  never.run(50, {{3}, {1}});
  CHECK(never.on_device() == 0.5);

  Simulation once(1, Rebalancing::once);
  once.run(50, {{3}, {1}});
  once.run(50, {{1}, {3}});
  CHECK(once.on_device() == Approx(0.75));
}

}  // namespace
}  // namespace scfree::detail
