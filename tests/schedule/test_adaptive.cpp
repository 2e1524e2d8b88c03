// What the adaptive policy promises, in simulated time.
#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "simulation.hpp"

using namespace scfree;
using namespace scfree::detail;
using namespace scfree::test;

namespace {

Hardware across_a_bus(Hardware gpu, double staging_rate) {
  gpu.staging_rate = staging_rate;
  return gpu;
}

/// The time of a pass once the workers' rates are known.
double settled_time(const std::vector<Hardware>& machine, Index count) {
  Simulation simulation(machine);
  for (int pass = 0; pass < 2; ++pass) simulation.run_adaptive(count);
  return simulation.run_adaptive(count);
}

struct Newcomer {
  std::string name;
  Hardware hardware;
};

/// Workers that together run `rate` elements a second.
std::vector<Newcomer> newcomers(double rate) {
  return {{"one thread", cpu_threads(1, rate)},
          {"threads", cpu_threads(8, rate / 8)},
          {"a live GPU", live_gpu(16, rate / 16)},
          {"a launched GPU", launched_gpu(16, rate / 16)},
          {"a live GPU across a slow bus", across_a_bus(live_gpu(16, 1e8), rate)},
          {"a launched GPU across a slow bus", across_a_bus(launched_gpu(16, 1e8), rate)}};
}

void check_newcomers(double slowness) {
  constexpr Index count = 10'000'000;
  constexpr double rate = 1e9;
  for (const Newcomer& fast : {Newcomer{"threads", cpu_threads(4, rate / 4)},
                               {"a live GPU", live_gpu(16, rate / 16)},
                               {"a launched GPU", launched_gpu(16, rate / 16)}}) {
    const double first_alone = Simulation({fast.hardware}).run_adaptive(count);
    const double settled_alone = settled_time({fast.hardware}, count);
    for (const Newcomer& slow : newcomers(rate / slowness)) {
      INFO(slow.name, ", ", slowness, " times slower than ", fast.name);
      CHECK(Simulation({slow.hardware, fast.hardware}).run_adaptive(count) < 1.05 * first_alone);
      CHECK(settled_time({slow.hardware, fast.hardware}, count) < 1.05 * settled_alone);
      CHECK(settled_time({fast.hardware, slow.hardware}, count) < 1.05 * settled_alone);
    }
  }
}

/// After a few passes, two such GPUs and the cores are in balance, and copy next to nothing.
void check_work_stays(const Hardware& gpu) {
  constexpr Index count = 10'000'000;
  Simulation simulation({across_a_bus(gpu, 1e9), across_a_bus(gpu, 1e9), cpu_threads(4, 5e7)});
  for (int pass = 0; pass < 5; ++pass) simulation.run_adaptive(count);
  CHECK(simulation.run_adaptive(count) < 1.05 * count / 1e9);
  CHECK(simulation[0].copied + simulation[1].copied < count / 100);
  CHECK(simulation[0].residency.resident.size() + simulation[1].residency.resident.size() < count);
}

}  // namespace

TEST_CASE("unequal workers end together, near the time of a perfect split") {
  constexpr Index count = 20'000'000;
  for (const Hardware& gpu : {live_gpu(16, 5e7), launched_gpu(16, 5e7)}) {
    CAPTURE(gpu.traits.live);
    Simulation simulation({gpu, cpu_threads(4, 5e7)});
    for (int pass = 0; pass < 3; ++pass) {
      CAPTURE(pass);
      CHECK(simulation.run_adaptive(count) < 1.05 * count / (20 * 5e7));
    }
  }
}

TEST_CASE("adding a worker of half the speed slows a loop by at most 5%") { check_newcomers(2); }

TEST_CASE("adding a much slower worker slows a loop by at most 5%") {
  check_newcomers(10);
  check_newcomers(100);
}

TEST_CASE("threads are started only for a loop in which they save more than they cost the master") {
  Hardware threads = cpu_threads(8, 2.5e6);
  threads.traits.masters_overhead = 40e-6;
  Simulation simulation({live_gpu(16, 1e9 / 16), threads});
  for (int pass = 0; pass < 3; ++pass) simulation.run_adaptive(500'000);
  CHECK(simulation[1].elements() == 0);
  simulation.run_adaptive(20'000'000);
  CHECK(simulation[1].elements() > 200'000);
}

TEST_CASE("a launched GPU that works alone needs one launch for a short loop") {
  Simulation simulation({launched_gpu(16, 1e8)});
  for (int pass = 0; pass < 2; ++pass) simulation.run_adaptive(1'234'567);
  CHECK(simulation[0].launch_sizes.size() == 1);
}

// Its first task runs before its speed is known, so that task must fit in those 5%.
TEST_CASE("a device that joins a running loop, however late, slows it by at most 5%") {
  constexpr Index count = 10'000'000;
  const Hardware threads = cpu_threads(4, 1e8);
  const double alone = Simulation({threads}).run_adaptive(count);
  for (const double rate : {4e9, 4e8, 4e7}) {
    for (const Newcomer& late : newcomers(rate)) {
      for (const double moment : {0.2, 0.8, 0.95}) {
        INFO(late.name, " at ", rate, " elements a second, after ", moment, " of the loop");
        Simulation simulation({threads, late.hardware});
        simulation.last_joins_after = moment * alone;
        CHECK(simulation.run_adaptive(count) < 1.05 * alone);
      }
    }
  }
}

TEST_CASE("tasks grow to the longest that the worker allows, and shrink toward the end") {
  Simulation simulation({cpu_threads(4, 1e7)});
  simulation.run_adaptive(2'000'000);
  std::vector<TaskRun> runs = simulation[0].runs;
  std::ranges::sort(runs, {}, &TaskRun::begin);
  const auto longest = [](std::span<const TaskRun> some) {
    double seconds = 0;
    for (const TaskRun& run : some) seconds = std::max(seconds, run.end - run.begin);
    return seconds;
  };
  CHECK(longest(runs) == doctest::Approx(1e-3).epsilon(0.15).scale(0));
  CHECK(longest(std::span(runs).last(8)) < longest(runs) / 8);
}

TEST_CASE("the split follows a worker whose speed changes") {
  constexpr Index count = 10'000'000;
  Simulation simulation({live_gpu(8, 5e7), cpu_threads(4, 1e8)});
  simulation.run_adaptive(count);
  simulation[0].hardware.slot_rate /= 4;
  CHECK(simulation.run_adaptive(count) < 1.05 * count / 5e8);
  CHECK(simulation[0].elements() == doctest::Approx(0.2 * count).epsilon(0.05));
}

TEST_CASE("a device that cannot pay for its launch is left out, until the loop is long enough") {
  for (Hardware gpu : {live_gpu(16, 1e8), launched_gpu(16, 1e8)}) {
    CAPTURE(gpu.traits.live);
    gpu.traits.launch_overhead = 5e-3;
    Simulation simulation({gpu, cpu_threads(4, 1e8)});
    simulation.run_adaptive(100'000'000);
    simulation.run_adaptive(400'000);
    CHECK(simulation[0].stats.launches == 0);
    simulation.run_adaptive(100'000'000);
    CHECK(simulation[0].elements() > simulation[1].elements());
  }
}

TEST_CASE("a slot gets nothing that it would finish after the rest are done") {
  Simulation simulation({live_gpu(16, 1e8), cpu_threads(2, 1e5)});
  simulation.run_adaptive(4'000'000);
  simulation.run_adaptive(4'000'000);
  CHECK(simulation[1].runs.empty());
}

TEST_CASE("a device's share counts the time to copy its rows") {
  constexpr Index count = 10'000'000;
  Simulation simulation({across_a_bus(live_gpu(16, 1e9), 1e8), cpu_threads(4, 1e8)});
  CHECK(simulation.run_adaptive(count) < 1.05 * count / 5e8);
  CHECK(simulation[0].elements() == doctest::Approx(0.2 * count).epsilon(0.1));
}

TEST_CASE("work stays on the live GPU that has its data") { check_work_stays(live_gpu(8, 5e7)); }

TEST_CASE("work stays on the launched GPU that has its data") {
  check_work_stays(launched_gpu(8, 5e7));
}
