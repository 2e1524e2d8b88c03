// No estimate binds the scheduler for ever, or at another size. In simulated time.
#include <doctest/doctest.h>

#include <algorithm>

#include "schedule/policies/static.hpp"
#include "simulation.hpp"

using namespace scfree;
using namespace scfree::detail;
using namespace scfree::test;

namespace {

constexpr double core_rate = 3e8;

/// Fifteen threads, and then the master's own slot, as engine/worker_pipeline.cpp describes them.
std::vector<Hardware> sixteen_cores() {
  Hardware threads = cpu_threads(15, core_rate);
  threads.traits.masters_overhead = 75e-6;
  Hardware master = cpu_threads(1, core_rate);
  master.traits.launch_overhead = 0;
  master.traits.longest_task = 250e-6;
  return {threads, master};
}

/// Runs a pass in which `worker` is `slowness` times slower than in any other.
void run_with_slow_start(Simulation& simulation, std::size_t worker, double slowness, Index count) {
  simulation[worker].hardware.slot_rate /= slowness;
  simulation.run_adaptive(count);
  simulation[worker].hardware.slot_rate *= slowness;
}

/// Runs passes until one takes less than `goal`, and returns the time that those before it took.
double seconds_until(Simulation& simulation, Index count, double goal) {
  constexpr double limit = 2;
  double seconds = 0;
  for (double pass = 0; seconds < limit && (pass = simulation.run_adaptive(count)) >= goal;)
    seconds += pass;
  return seconds;
}

}  // namespace

TEST_CASE("threads that seemed slow in a small loop take their part in the first large one") {
  for (const Index count : {1'000'000, 32'000'000}) {
    CAPTURE(count);
    Simulation simulation(sixteen_cores());
    run_with_slow_start(simulation, 0, 1e5, 1000);
    for (int pass = 0; pass < 100; ++pass) simulation.run_adaptive(1000);
    CHECK(simulation[0].runs.empty());
    // In the first, the master has claimed two of its tasks before the threads are measured.
    const double ideal = count / (16 * core_rate);
    CHECK(simulation.run_adaptive(count) < 1.05 * ideal + 500e-6);
    CHECK(simulation.run_adaptive(count) < 1.05 * ideal + 50e-6);
  }
}

TEST_CASE("a static split is not made by the speeds of a much smaller loop") {
  constexpr Index count = 32'000'000;
  Simulation simulation(sixteen_cores());
  run_with_slow_start(simulation, 0, 1e5, 1000);
  simulation.run(count, StaticProfiledPolicy(grain_of(count)));
  CHECK(simulation[0].elements() > 0.8 * count);
}

TEST_CASE("a loop that ends before threads could be started never probes them") {
  Simulation simulation(sixteen_cores());
  run_with_slow_start(simulation, 0, 1e3, 1000);
  Index launches = 0;
  for (int pass = 0; pass < 3000; ++pass) {
    simulation.run_adaptive(1000);
    launches += simulation[0].stats.launches;
  }
  CHECK(launches == 0);
}

TEST_CASE("a probe of threads is not misled by a master that is often away") {
  Simulation simulation(sixteen_cores());
  run_with_slow_start(simulation, 0, 1e5, 1000);
  simulation.sweep_interval = 250e-6;
  simulation[1].speed.slot.replace(core_rate);
  simulation.run_adaptive(60'000);
  CHECK(simulation[0].speed.slot.rate() > core_rate / 2);
}

TEST_CASE("threads that a master sees late get their part of short loops") {
  Simulation simulation({cpu_threads(1, core_rate), sixteen_cores().back()});
  simulation[0].hardware.traits.unattended = 250e-6;
  simulation.sweep_interval = 20e-6;
  const auto count = static_cast<Index>(200e-6 * core_rate);
  for (int pass = 0; pass < 3; ++pass) simulation.run_adaptive(count);
  CHECK(simulation[0].speed.slot.rate() > 0.9 * core_rate);
  CHECK(simulation[0].elements() > count / 3);
}

TEST_CASE("a worker that was held up as it started is measured again, and then used") {
  constexpr Index count = 2'000'000;
  for (const Hardware& late : {cpu_threads(16, 1e8), live_gpu(16, 1e8), launched_gpu(16, 1e8)}) {
    CAPTURE(late.traits.holds_results);
    CAPTURE(late.traits.live);
    Simulation simulation({late, cpu_threads(4, 1e8)});
    run_with_slow_start(simulation, 0, 1000, count);
    simulation.run_adaptive(count);
    CHECK(simulation[0].runs.empty());
    CHECK(seconds_until(simulation, count, 1.2 * count / 2e9) < 0.3);
  }
}

TEST_CASE("a launch's cost that was timed while the device was busy is corrected") {
  constexpr Index count = 2'000'000;
  for (Hardware gpu : {live_gpu(16, 1e8), launched_gpu(16, 1e8)}) {
    CAPTURE(gpu.traits.live);
    gpu.launch_seconds = gpu.traits.launch_overhead = 10e-3;
    Simulation simulation({gpu, cpu_threads(4, 1e8)});
    for (int pass = 0; pass < 2; ++pass) simulation.run_adaptive(count);
    CHECK(simulation[0].runs.empty());
    simulation[0].hardware.launch_seconds = 30e-6;
    CHECK(seconds_until(simulation, count, 1.3 * count / 2e9) < 0.3);
  }
}

TEST_CASE("groups that had no place on a busy device are counted again") {
  constexpr Index count = 2'000'000;
  Hardware gpu = live_gpu(16, 1e8);
  gpu.places = 2;
  Simulation simulation({gpu});
  for (int pass = 0; pass < 2; ++pass) simulation.run_adaptive(count);
  CHECK(simulation[0].launch_sizes == std::vector{2});
  simulation[0].hardware.places = 12;
  CHECK(seconds_until(simulation, count, 1.1 * count / 12e8) < 0.3);
  simulation.run_adaptive(count);
  CHECK(simulation[0].launch_sizes == std::vector{12});
}

TEST_CASE("probes of a worker that really is slow take at most 5% of the time") {
  constexpr Index count = 400'000;
  const Hardware fast = cpu_threads(4, 1e8);
  Simulation alone({fast});
  Simulation both({fast, live_gpu(16, 1e5)});
  alone.run_adaptive(count);
  both.run_adaptive(count);
  double seconds_alone = 0;
  double seconds = 0;
  double worst = 0;
  Index probes = 0;
  for (int pass = 0; pass < 500; ++pass) {
    seconds_alone += alone.run_adaptive(count);
    seconds += both.run_adaptive(count);
    worst = std::max(worst, seconds / seconds_alone);
    probes += both[1].stats.launches;
  }
  CHECK(worst < 1.05);
  CHECK(probes == 2);
}
