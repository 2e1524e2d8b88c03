// The master against simulated workers. Every simulated pass checks that each element ran once.
#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "schedule/policies/adaptive.hpp"
#include "schedule/policies/dynamic.hpp"
#include "schedule/policies/static.hpp"
#include "simulation.hpp"

using namespace scfree;
using namespace scfree::detail;
using namespace scfree::test;

namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int below(int limit) { return static_cast<int>(engine_() % limit); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[engine_() % choices.size()];
  }

 private:
  std::mt19937 engine_;
};

Hardware random_hardware(Dice& dice, Index unit) {
  const int slots = 1 + dice.below(9);
  const double rate = dice.one_of({1e6, 1e7, 1e9});
  if (dice.below(3) == 0) return cpu_threads(slots, rate);
  Hardware gpu = dice.below(2) == 0 ? live_gpu(slots, rate) : launched_gpu(slots, rate);
  gpu.traits.full_task = dice.one_of({1, 7, 256});
  gpu.traits.stages_while_running &= dice.below(2) == 0;
  gpu.traits.staging_claim = dice.one_of<Index>({100, 5000, unlimited});
  gpu.places = 1 + dice.below(12);
  gpu.patience = dice.one_of({10e-6, 1e-3, 20e-3});
  gpu.staging_rate = dice.one_of({1e6, 1e8, infinite});
  if (dice.below(3) == 0) gpu.window = round_up(500 + dice.below(5000), unit);
  gpu.stages_ahead = dice.below(2) == 0;
  return gpu;
}

}  // namespace

TEST_CASE("each element runs once on random machines, under a master that comes and goes") {
  for (unsigned seed = 0; seed < 700; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Index count = dice.below(dice.one_of({3, 300, 30'000}));
    const AdaptivePolicy adaptive(grain_of(count));
    const DynamicPolicy dynamic(dice.one_of({13, 1000, 1'000'000}));
    const StaticEvenPolicy even(grain_of(count));
    const StaticProfiledPolicy profiled(grain_of(count));
    const Policy& policy =
        *dice.one_of<const Policy*>({&adaptive, &adaptive, &dynamic, &even, &profiled});
    std::vector<Hardware> machine(1 + dice.below(4));
    for (Hardware& hardware : machine) hardware = random_hardware(dice, policy.unit());

    Simulation simulation(machine);
    simulation.absence = dice.one_of({0.0, 300e-6, 50e-3});
    simulation.sweeps_between_absences = 1 + dice.below(20);
    simulation.last_joins_after = dice.one_of({0.0, 0.0, 200e-6});
    for (int pass = 0; pass < 3; ++pass) simulation.run(count, policy);
  }
}

TEST_CASE("a loop of more than 2^32 elements is divided like any other") {
  Simulation simulation({live_gpu(8, 1e11), cpu_threads(2, 1e10)});
  simulation.run_adaptive(10'000'000'001);
  CHECK(simulation[0].elements() > Index{1} << 32);
}

TEST_CASE("tasks that slots leave when their work budget is spent run in later launches") {
  Simulation simulation({live_gpu(4, 1e6)});
  simulation.sweep_interval = 50e-6;
  simulation.run_adaptive(2'000'000);
  CHECK(simulation[0].left_in_inboxes > 0);
  // Half a second of work, in launches that stay near a tenth of a second.
  CHECK(simulation[0].stats.launches >= 5);
  CHECK(simulation[0].stats.launches <= 8);
}

TEST_CASE("a pass ends even if every launch is over before the master is back") {
  Simulation simulation({live_gpu(4, 1e7)});
  simulation.absence = 1;
  simulation.run(100'000, DynamicPolicy(1000));
  CHECK(simulation[0].stats.launches > 1);
  CHECK(simulation[0].stats.launches <= 100'000 / (4 * 1000));
}

TEST_CASE("later launches ask for no more groups than were seen together") {
  Hardware gpu = live_gpu(16, 1e7);
  gpu.places = 5;
  Simulation simulation({gpu});
  simulation.run_adaptive(1'000'000);
  CHECK(simulation[0].launch_sizes.front() == 16);
  CHECK(simulation[0].stats.slots == 5);
  simulation.run_adaptive(1'000'000);
  CHECK(simulation[0].launch_sizes == std::vector{5});
}

TEST_CASE("inboxes are refilled while slots work, so that a slow sweep costs no time") {
  Hardware threads = cpu_threads(4, 1e7);
  threads.traits.unattended = 250e-6;
  Simulation simulation({threads});
  simulation.sweep_interval = 200e-6;
  CHECK(simulation.run(4'000'000, DynamicPolicy(1000)) < 1.02 * 0.1);
  CHECK(simulation[0].stats.busy_seconds == doctest::Approx(0.1).epsilon(0.02).scale(0));
  CHECK(simulation[0].speed.slot.rate() == doctest::Approx(1e7).epsilon(0.1));
}

TEST_CASE("rows that only one worker has run on it, however slow it is") {
  Simulation simulation({live_gpu(1, 1e6), cpu_threads(4, 1e8)});
  const Range bound{40'960, 51'200};
  simulation[0].residency.bound.add(bound);
  simulation.run_adaptive(100'000);
  RangeSet ran;
  for (const TaskRun& run : simulation[0].runs) ran.add(run.rows);
  CHECK(ran.gaps(bound).empty());
}

TEST_CASE("a master that is destroyed in mid-pass waits for the tasks in hand, and no others") {
  SimulatedWorker worker(cpu_threads(3, 1e6));
  const DynamicPolicy policy(1000);
  {
    Master master({0, 100'000}, policy);
    master.add(worker, worker.speed, worker.stats);
    for (const double time : {0.0, 1e-4, 2e-4, 3e-4}) {
      worker.advance(time);
      master.poll(time);
    }
    worker.awaited = true;
  }
  CHECK(worker.runs.size() == 3);
  CHECK(worker.left_in_inboxes == 3);
}

TEST_CASE("dynamic tasks all have the chunk's size, but for the loop's last") {
  constexpr Index count = 100'003;
  for (const Index chunk : {7, 1000, 4096, 200'000}) {
    CAPTURE(chunk);
    Simulation simulation({launched_gpu(4, 1e8), live_gpu(4, 1e8), cpu_threads(3, 1e7)});
    simulation.run(count, DynamicPolicy(chunk));
    Index odd_tasks = 0;
    for (std::size_t worker = 0; worker < 3; ++worker) {
      odd_tasks += std::ranges::count_if(simulation[worker].runs, [&](const TaskRun& run) {
        return run.rows.end != std::min(run.rows.begin + chunk, count);
      });
    }
    CHECK(odd_tasks == 0);
  }
}

TEST_CASE("dynamic serves workers in proportion to their speed") {
  Simulation simulation({cpu_threads(2, 3e7), cpu_threads(2, 1e7)});
  simulation.run(2'000'000, DynamicPolicy(2000));
  CHECK(simulation[0].elements() == doctest::Approx(1'500'000).epsilon(0.02));
}

TEST_CASE(
    "static-even gives half to the CPU's slots and half to the devices, whatever their speed") {
  constexpr Index count = 8 * 2048 * 256;
  Simulation simulation(
      {live_gpu(8, 1e9), launched_gpu(2, 1e7), cpu_threads(3, 1e7), cpu_threads(1, 5e6)});
  for (int pass = 0; pass < 2; ++pass) {
    simulation.run(count, StaticEvenPolicy(grain_of(count)));
    CHECK(simulation[0].elements() == count / 4);
    CHECK(simulation[1].elements() == count / 4);
    CHECK(simulation[2].elements() == count / 8 * 3);
    CHECK(simulation[3].elements() == count / 8);
  }
}

TEST_CASE("static-profiled splits by the speeds before the pass, and does not follow a change") {
  constexpr Index count = 10'000'000;
  const StaticProfiledPolicy policy(grain_of(count));
  Simulation simulation({live_gpu(8, 2e7), cpu_threads(4, 1e7)});
  const auto gpu_share = [&] {
    simulation.run(count, policy);
    return static_cast<double>(simulation[0].elements()) / count;
  };
  CHECK(gpu_share() == doctest::Approx(0.8).epsilon(0.03));
  CHECK(gpu_share() == doctest::Approx(0.8).epsilon(0.005));
  simulation[0].hardware.slot_rate = 5e6;
  CHECK(gpu_share() == doctest::Approx(0.8).epsilon(0.005));
  CHECK(gpu_share() == doctest::Approx(0.5).epsilon(0.005));
}

TEST_CASE(
    "copies for the next windows overlap a launch, so that streaming takes their time alone") {
  constexpr Index count = 1 << 24;
  constexpr double rate = 2e8;
  Hardware gpu = live_gpu(8, rate / 8 * 1.25);
  gpu.staging_rate = rate;
  gpu.traits.staging_claim = gpu.window = 1 << 18;
  const auto seconds = [&](bool ahead) {
    gpu.stages_ahead = ahead;
    return Simulation({gpu}).run_adaptive(count);
  };
  CHECK(seconds(true) < 1.08 * count / rate);
  CHECK(seconds(false) > 1.3 * count / rate);
}

TEST_CASE("the grain and the default chunk grow with the loop") {
  CHECK(grain_of(0) == 1);
  CHECK(grain_of(2047) == 1);
  CHECK(grain_of(100'000) == 64);
  CHECK(grain_of(Index{1} << 40) == 2048);
  CHECK(DynamicPolicy::default_chunk(0) == 1);
  CHECK(DynamicPolicy::default_chunk(100'000) == 64);
  CHECK(DynamicPolicy::default_chunk(100'000'000) == 12 * 2048);
}
