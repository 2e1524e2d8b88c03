// The division of a mesh among simulated workers.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "engine/load_balancer.hpp"

namespace scfree::detail {
namespace {

/// A worker takes `overhead`, and `alone` seconds for all of the mesh.
struct Pace {
  double alone;
  double overhead = 0;
};

struct Simulation {
  explicit Simulation(Scheduler scheduler = Scheduler::adaptive) : shares(true, scheduler) {}

  void run(int loops, std::array<Pace, 2> paces, const char* name = "loop") {
    for (int loop = 0; loop < loops; ++loop) {
      if (shares.pending()) {
        shares.applied();
        ++moves;
        seconds += moving_seconds;
      }
      std::array<Shares::TimingSample, 2> laps{};
      for (std::size_t worker = 0; worker < shares.wanted().size(); ++worker) {
        if (const double share = shares.wanted()[worker]; share > 0)
          laps[worker] = {share, paces[worker].overhead + share * paces[worker].alone};
      }
      const double sharing = laps[0].share > 0 && laps[1].share > 0 ? exchange_seconds : 0;
      const double run_seconds = std::max(laps[0].seconds, laps[1].seconds) + sharing;
      shares.record(name, laps, run_seconds, moving_seconds);
      seconds += run_seconds;
    }
  }
  double on_device() const { return shares.wanted()[1]; }

  Shares shares;
  double exchange_seconds = 0;
  double moving_seconds = 1;
  int moves = 0;
  double seconds = 0;
};

}  // namespace

TEST_CASE("workers of like speed share a mesh by their speeds, and then stay") {
  Simulation simulation;
  simulation.shares.admit(1, false);
  CHECK(simulation.on_device() == 0.5);
  simulation.run(200, {{{3}, {1}}});
  CHECK(simulation.on_device() == doctest::Approx(0.75));
  CHECK(simulation.moves == 2);
}

TEST_CASE("a worker is left out if it adds little, or less than sharing costs") {
  Simulation slow;
  slow.shares.admit(1, false);
  slow.run(50, {{{1}, {10}}});
  CHECK(slow.on_device() == 0);

  Simulation costly;
  costly.exchange_seconds = 1;
  costly.shares.admit(1, false);
  costly.run(50, {{{1.2}, {1}}});
  CHECK(costly.on_device() == 1);
}

TEST_CASE("a strong device takes all, and gives a small mesh back to a CPU that was faster") {
  Simulation simulation;
  simulation.moving_seconds = 0.01;
  const std::array<Pace, 2> paces{{{20e-6}, {1e-6, 70e-6}}};
  simulation.run(10, paces);
  simulation.shares.admit(1, true);
  CHECK(simulation.on_device() == 1);
  simulation.run(2000, paces);
  CHECK(simulation.on_device() == 0);
}

TEST_CASE("a worker that was left out for a slow start gets its share back") {
  Simulation simulation;
  simulation.shares.admit(1, false);
  simulation.run(5, {{{3}, {100}}});
  CHECK(simulation.on_device() == 0);
  simulation.run(3000, {{{3}, {1}}});
  CHECK(simulation.on_device() == doctest::Approx(0.75));
}

TEST_CASE("a device that was only assumed to be strong is in time compared with the CPU") {
  Simulation simulation;
  simulation.shares.admit(1, true);
  simulation.run(3000, {{{1}, {10}}});
  CHECK(simulation.on_device() == 0);
}

TEST_CASE("measuring a slow worker again takes at most 5% of the time, and later far less") {
  Simulation simulation;
  simulation.moving_seconds = 50;
  simulation.shares.admit(1, true);
  double worst = 0;
  for (int runs = 2000; runs <= 200'000; runs += 2000) {
    simulation.run(2000, {{{25}, {1}}});
    worst = std::max(worst, (simulation.seconds - simulation.moving_seconds) / runs);
  }
  CHECK(worst < 1.05);
  CHECK(simulation.seconds < 1.005 * 200'000);
  CHECK(simulation.moves > 5);
}

TEST_CASE("a move waits until it has become worth its cost") {
  Simulation simulation;
  simulation.moving_seconds = 100;
  simulation.shares.admit(1, false);
  simulation.run(100, {{{3}, {1}}});
  CHECK(simulation.on_device() == 0.5);
  simulation.run(100, {{{3}, {1}}});
  CHECK(simulation.on_device() > 0.7);
}

TEST_CASE("loops weigh by the time that they take in all") {
  Simulation simulation;
  simulation.shares.admit(1, false);
  for (int step = 0; step < 50; ++step) {
    simulation.run(1, {{{4}, {1}}}, "edges");
    simulation.run(2, {{{0.25}, {0.25}}}, "nodes");
  }
  CHECK(simulation.on_device() == doctest::Approx(0.75).epsilon(0.02));
}

TEST_CASE("static-even never moves, and static-profiled moves once") {
  Simulation even(Scheduler::static_even);
  even.shares.admit(1, true);
  even.run(50, {{{3}, {1}}});
  CHECK(even.on_device() == 0.5);

  Simulation profiled(Scheduler::static_profiled);
  profiled.shares.admit(1, false);
  profiled.run(50, {{{3}, {1}}});
  profiled.run(50, {{{1}, {3}}});
  CHECK(profiled.on_device() == doctest::Approx(0.75));
}

}  // namespace scfree::detail
