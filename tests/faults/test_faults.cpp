// Fails the OpenCL calls of a small run in turn. In a cluster, the last rank's device fails.
#include <array>
#include <cstdlib>
#include <limits>
#include <span>

#include "faults/faulty_driver.hpp"
#include "faults/small_runs.hpp"
#include "setups.hpp"

namespace scfree::test {

SCFREE_FUNCTION(add_terms, (In<real> x, Sum<real> total), { emit(total, 0, x[0]); });

namespace {

using SmallRun = bool (*)(Runtime&);

constexpr std::array<std::pair<const char*, SmallRun>, 6> small_runs{
    {{"reductions", chains_reductions},
     {"updates in place", updates_in_place},
     {"sweeps", chains_sweeps},
     {"mesh loops", chains_mesh_loops},
     {"particles", moves_particles},
     {"tasks", runs_each_task_once}}};

SCFREE_FUNCTION(tell, (In<int> said, Max<int> most), { emit(most, 0, said[0]); });

bool on_any_rank(bool happened) {
  static Runtime runtime({.device = Path::cpu, .cpu_threads = 1});
  int most = 0;
  reduce(runtime, tell, {.count = 1, .own_rows = true}, std::vector{happened ? 1 : 0}, most);
  return most > 0;
}

Index warnings_in(const Report& report) {
  return std::ranges::count_if(report.notes, [](const std::string& note) {
    return note.find("goes on without it") != std::string::npos;
  });
}

/// The last rank's call of `number`, from now, is to fail.
void doom(long number, bool for_good) {
  if (Cluster::world().rank() == Cluster::world().size() - 1) fail_call(number, for_good);
}

/// Fails every `stride`th call of each run, once and for good by turns, or with `both_ways` each.
void fail_calls(const Options& options, long stride, bool both_ways = false,
                std::span<const std::pair<const char*, SmallRun>> runs = small_runs) {
  for (const auto& named : runs) {
    INFO("run: ", std::string(named.first));
    long survived = 0;
    for (long turn = 0;; ++turn) {
      const long number = both_ways ? turn / 2 : turn * stride;
      const bool for_good = turn % 2 == 1 && options.cpu_threads != 0;
      Runtime runtime(options);
      doom(number, for_good);
      const bool is_right = named.second(runtime);
      const char* failed = stop_failing();
      INFO("call ", number, ", ", std::string(failed != nullptr ? failed : "none"),
           ", for good: ", for_good);
      const Report report = runtime.cluster_report();
      REQUIRE(is_right);
      REQUIRE(warnings_in(report) <= 1);
      survived += warnings_in(report);
      if (on_any_rank(failed != nullptr)) {
        // A copy that fails is never passed over.
        if (failed != nullptr && std::string_view(failed).ends_with("WriteBuffer"))
          REQUIRE(warnings_in(report) == 1);
        continue;
      }
      CHECK(warnings_in(report) == 0);
      CHECK(on_devices(report, &WorkerReport::tasks) > 0);
      break;
    }
    CHECK(survived * stride >= 10);
  }
}

/// With an even split the device gets work, however slow it is.
Options beside_a_thread(Path path) {
  return {.device = path, .cpu_threads = 1, .scheduler = Scheduler::static_even};
}

std::vector<Setup> fault_setups() {
  std::vector<Setup> setups{{"fused", beside_a_thread(Path::fused)},
                            {"fused, no sharing", beside_a_thread(Path::fused)},
                            {"discrete, launch", beside_a_thread(Path::discrete)},
                            {"discrete, always saving", beside_a_thread(Path::discrete)}};
  setups[1].options.disable = no_sharing;
  setups[2].options.transport = Transport::launch;
  setups[3].options.checkpoint_seconds = 0;
  return setups;
}

}  // namespace

TEST_CASE("when a call fails, the answer is right, with one warning") {
  fail_calls(beside_a_thread(Path::discrete), Cluster::world().size() == 1 ? 3 : 11);
}

TEST_CASE("a fault while data is made leaves that data usable") {
  for (const SmallRun run : {chains_sweeps, chains_mesh_loops}) {
    for (const long number : {0, 1}) {
      Runtime runtime(beside_a_thread(Path::fused));
      doom(number, true);
      CHECK(run(runtime));
      CHECK(on_any_rank(stop_failing() != nullptr));
    }
  }
}

TEST_CASE("so it is on the other paths and transports") {
  for (const Setup& setup : fault_setups()) {
    INFO("setup: ", setup.name);
    fail_calls(setup.options, 17);
  }
}

TEST_CASE("so it is for rows that are updated in place in a file") {
  Options options = beside_a_thread(Path::discrete);
  options.host_memory = 0;
  fail_calls(options, 5, false, std::span(small_runs).subspan(1, 1));
}

TEST_CASE("so it is for every call, both ways, on all of them" * doctest::test_suite("thorough") *
          doctest::skip()) {
  std::vector<Setup> setups = fault_setups();
  setups.push_back({"discrete", beside_a_thread(Path::discrete)});
  for (const Setup& setup : setups) {
    INFO("setup: ", setup.name);
    fail_calls(setup.options, 1, true);
  }
}

TEST_CASE("one device takes over from another" * doctest::test_suite("two devices") *
          doctest::skip()) {
  REQUIRE(list_devices().size() >= 2);
  fail_calls({.device = Path::discrete,
              .cpu_threads = 0,
              .opencl_device = {{0, 1}},
              .scheduler = Scheduler::static_even},
             13);
}

TEST_CASE("with no worker left, the error says so") {
  for (const auto& named : small_runs) {
    INFO("run: ", std::string(named.first));
    for (const long number : {2, 40}) {
      if (named.second == runs_each_task_once && Cluster::world().size() > 1) continue;
      Runtime runtime({.device = Path::discrete, .cpu_threads = 0});
      doom(number, true);
      check_throws<DeviceError>([&] { named.second(runtime); },
                                {"no worker is left", "no CPU threads", "OpenCL status"});
      stop_failing();
    }
  }
}

TEST_CASE("without checkpoints nothing is saved, and a failure is an error") {
  Options options = beside_a_thread(Path::discrete);
  Runtime saving(options);
  CHECK(chains_sweeps(saving));
  CHECK(saving.report().checkpoints > 0);
  CHECK(saving.report().checkpoint_seconds > 0);

  options.checkpoint_seconds = std::numeric_limits<double>::infinity();
  Runtime reckless(options);
  for (const auto& named : small_runs) CHECK(named.second(reckless));
  CHECK(reckless.report().checkpoints == 0);
  CHECK(reckless.report().checkpoint_seconds == 0);

  Runtime doomed(options);
  doom(40, true);
  check_throws<DeviceError>([&] { chains_sweeps(doomed); }, {"OpenCL status"});
  stop_failing();
}

TEST_CASE("the CPU alone saves nothing") {
  Runtime runtime({.device = Path::cpu, .cpu_threads = 2, .checkpoint_seconds = 0});
  for (const auto& named : small_runs) CHECK(named.second(runtime));
  CHECK(runtime.report().checkpoints == 0);
}

TEST_CASE("a device without denormals is refused by name for reproducible floats") {
  setenv("FAULTY_DENORMALS", "1", 1);
  Runtime runtime({.device = Path::discrete, .cpu_threads = 0, .reproducible = true});
  unsetenv("FAULTY_DENORMALS");
  double total = 0;
  check_throws<DeviceError>([&] { reduce(runtime, add_terms, 9, std::vector(9, 0.5F), total); },
                            {runtime.report().workers.at(1).name, "denormal"});
  reduce(runtime, add_terms, 9, std::vector(9, 0.5), total);
  CHECK(total == 4.5);
}

}  // namespace scfree::test
