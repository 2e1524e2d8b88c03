// Runs every kind of thread that the library has. ThreadSanitizer fails the program if they race.
#include <future>
#include <thread>

#include "faults/small_runs.hpp"
#include "reliability/loops.hpp"
#include "setups.hpp"

namespace scfree::test {
namespace {

/// Live mailboxes are left out, since the sanitizer does not see a kernel's atomics.
std::vector<Setup> threaded_setups() {
  const auto beside_threads = [](Path path) {
    return Options{.device = path,
                   .cpu_threads = 2,
                   .scheduler = Scheduler::static_even,
                   .transport = Transport::launch};
  };
  std::vector<Setup> setups{
      {"adaptive", {.device = Path::cpu, .cpu_threads = 3, .trace = true}},
      {"dynamic", {.device = Path::cpu, .cpu_threads = 3, .scheduler = Scheduler::dynamic}},
      {"fused", beside_threads(Path::fused)},
      {"discrete", beside_threads(Path::discrete)}};
  setups.back().options.checkpoint_seconds = 0;
  return setups;
}

}  // namespace

TEST_CASE("no pattern's threads race") {
  on_each(threaded_setups(), [](Runtime& runtime) {
    CHECK(chains_reductions(runtime));
    CHECK(chains_sweeps(runtime));
    CHECK(chains_mesh_loops(runtime));
    CHECK(moves_particles(runtime));
    CHECK(runs_each_task_once(runtime));
  });
}

TEST_CASE("nor do two runtimes") {
  const auto work = [](int first) {
    Runtime runtime({.device = Path::cpu, .cpu_threads = 2, .reproducible = first > 0});
    return wrong_answers(runtime, first, 20);
  };
  std::future<int> other = std::async(std::launch::async, work, 1000);
  CHECK(work(0) == 0);
  CHECK(other.get() == 0);
}

TEST_CASE("tasks that share a variable are reported" * doctest::test_suite("planted") *
          doctest::skip()) {
  Runtime runtime(
      {.device = Path::cpu, .cpu_threads = 2, .scheduler = Scheduler::dynamic, .chunk = 1});
  int calls = 0;
  const BlockFunction<> race{.name = "race", .parameters = "", .cpu = [&](Range /*task*/) {
                               std::this_thread::sleep_for(std::chrono::milliseconds(1));
                               ++calls;
                             }};
  reduce(runtime, race, 100);
}

}  // namespace scfree::test
