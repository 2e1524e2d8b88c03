// Runtimes that share a process, that are paused, and that find their cache damaged.
#include <future>

#include "reliability/loops.hpp"
#include "reliability/processes.hpp"
#include "scratch.hpp"
#include "setups.hpp"

namespace scfree::test {
namespace {

std::vector<Setup> one_of_each_transport() {
  return {{"cpu", {.device = Path::cpu, .cpu_threads = 2}},
          {"fused", {.device = Path::fused, .cpu_threads = 0}},
          {"discrete, launch, mixed",
           {.device = Path::discrete,
            .cpu_threads = 1,
            .scheduler = Scheduler::static_even,
            .transport = Transport::launch}}};
}

}  // namespace

TEST_CASE("two runtimes take turns, and either outlives the other") {
  for (const Setup& setup : one_of_each_transport()) {
    INFO("setup: ", setup.name);
    std::optional<Runtime> first(setup.options);
    Runtime second(setup.options);
    for (int seed = 0; seed < 3; ++seed) {
      CHECK(wrong_answers(*first, seed, 1) == 0);
      CHECK(wrong_answers(second, 100 + seed, 1) == 0);
    }
    first.reset();
    CHECK(wrong_answers(second, 200, 1) == 0);
  }
}

TEST_CASE("two threads make and use a runtime each, at once") {
  for (const Setup& setup : one_of_each_transport()) {
    INFO("setup: ", setup.name);
    const auto work = [&](int first) {
      Runtime runtime(setup.options);
      return std::pair{wrong_answers(runtime, first, 20), runtime.report()};
    };
    std::array both{std::async(std::launch::async, work, 0),
                    std::async(std::launch::async, work, 1000)};
    for (auto& one : both) {
      const auto [wrong, report] = one.get();
      CHECK(wrong == 0);
      CHECK((on_devices(report, &WorkerReport::tasks) > 0) == setup.has_device());
    }
  }
}

// The next case runs this one. Each setup goes on until its file has been removed.
TEST_CASE("loops run while they are asked to" * doctest::test_suite("paused") * doctest::skip()) {
  on_each(one_of_each_transport(), [](Runtime& runtime) {
    CHECK(wrong_answers(runtime, 0, 1) == 0);
    std::ofstream("running").close();
    for (int seed = 1; std::filesystem::exists("running"); ++seed)
      REQUIRE(wrong_answers(runtime, seed, 1) == 0);
  });
}

TEST_CASE_FIXTURE(ScratchFolder, "a process that is stopped and continued gets the right answers") {
  using namespace std::chrono_literals;
  Background loops(
      path(), fmt::format("exec '{}' --no-skip --test-suite=paused --minimal", this_program()));
  for (const Setup& setup : one_of_each_transport()) {
    INFO("setup: ", setup.name);
    loops.await([&] { return std::filesystem::exists(path() / "running"); });
    for (int pause = 0; pause < 12; ++pause) {
      loops.send(SIGSTOP);
      // Longer than any of the master's waits for a slot.
      std::this_thread::sleep_for(30ms);
      loops.send(SIGCONT);
      std::this_thread::sleep_for(5ms);
    }
    std::filesystem::remove(path() / "running");
  }
  CHECK(loops.end() == 0);
}

TEST_CASE_FIXTURE(ScratchFolder, "damaged programs are built again, and replaced in the cache") {
  const auto run = [&] {
    Runtime runtime({.device = Path::discrete,
                     .cpu_threads = 0,
                     .transport = Transport::launch,
                     .cache_dir = path()});
    CHECK(reduces_rightly(runtime, 1));
    CHECK(runtime.report().notes.empty());
    REQUIRE(programs().size() == 2);  // The function, and the fixed case.
  };
  run();
  // The fixed case has its verdict, and is not loaded again.
  const std::vector<std::filesystem::path> entries = programs();
  const std::filesystem::path entry =
      std::ranges::min(entries, {}, [](const auto& file) { return last_write_time(file); });
  const std::string whole = read(entry);
  std::string flipped = whole;
  flipped[whole.size() - 100] ^= 1;
  for (const std::string& damaged : {whole.substr(0, whole.size() - 100), flipped, {"garbage"}}) {
    write(entry, damaged);
    run();
    CHECK((read(entry) != damaged));
  }
}

}  // namespace scfree::test
