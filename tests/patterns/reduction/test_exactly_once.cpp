// Every element runs exactly once, however the slots and the master are starved.
#include <doctest/doctest.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

using namespace scfree::test;
using scfree::Array;
using scfree::Index;
using scfree::Options;
using scfree::Path;
using scfree::Range;
using scfree::Runtime;
using scfree::Scheduler;
using scfree::WorkerReport;

SCFREE_FUNCTION(count_visits, (In<int> before, Out<int> after, Sum<int> visits), {
  after[0] = before[0] + 1;
  emit(visits, element, 1);
});

namespace {

constexpr Index element_count = 200'003;

Index elements_run(const Runtime& runtime) {
  Index sum = 0;
  for (const WorkerReport& worker : runtime.report().workers) sum += worker.elements;
  return sum;
}

/// Runs passes that each read what the last one wrote, and counts every element's visits.
void check_exactly_once(Runtime& runtime) {
  constexpr int passes = 3;
  Array<int> before(runtime, element_count);
  Array<int> after(runtime, element_count);
  const std::span<int> first = before.write();
  std::iota(first.begin(), first.end(), 0);
  std::vector<std::int64_t> visits(element_count);
  for (int pass = 0; pass < passes; ++pass) {
    scfree::reduce(runtime, count_visits, element_count, before, after, visits);
    std::swap(before, after);
  }
  std::vector<int> expected(element_count);
  std::iota(expected.begin(), expected.end(), passes);
  CHECK(std::ranges::equal(before.read(), expected));
  CHECK(std::ranges::count(visits, passes) == element_count);
  CHECK(elements_run(runtime) == passes * element_count);
}

/// Confines every thread of the process, a driver's too, to one core while it lives.
class OneCore {
 public:
  OneCore() {
    REQUIRE(sched_getaffinity(0, sizeof allowed_, &allowed_) == 0);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    confine_threads(one);
  }
  ~OneCore() { confine_threads(allowed_); }

 private:
  static void confine_threads(const cpu_set_t& cores) {
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
      sched_setaffinity(std::stoi(thread.path().filename()), sizeof cores, &cores);
    }
  }

  cpu_set_t allowed_{};
};

}  // namespace

TEST_CASE("every element runs once on every mix of workers") {
  on_each(cpu_setups(), check_exactly_once);
  on_each(transport_setups(), check_exactly_once);
}

TEST_CASE("every element runs once with more groups than can be resident") {
  // More than any device holds at once, and for the dynamic scheduler a task for each of them.
  const std::vector<Setup> setups = with(transport_setups(), &Options::groups, 3000);
  on_each(setups, check_exactly_once);
  on_each(with(with(setups, &Options::scheduler, Scheduler::dynamic), &Options::chunk, 61),
          check_exactly_once);
}

TEST_CASE("every element runs once when master, threads and driver share one core") {
  const OneCore confinement;
  REQUIRE(scfree::describe_cpu().cores == 1);
  on_each(cpu_setups(), check_exactly_once);
  on_each(transport_setups(), check_exactly_once);
}

TEST_CASE("slots retire while the master is away, and a new launch takes over their work") {
  constexpr Index launches_wanted = 3;
  constexpr auto pause = std::chrono::milliseconds(60);
  scfree::BlockFunction<scfree::Sum<int>> visit{.name = "visit", .parameters = "visits"};
  visit.opencl = R"(
      void visit(SCFREE_PARAMETERS) {
        for (long i = get_local_id(0); i < task_size; i += SCFREE_GROUP_SIZE)
          emit(visits, task_begin + i, 1);
      })";
  for (const Path path : {Path::fused, Path::discrete}) {
    CAPTURE(path);
    // With a thread for every core the master is a slot too, so a task can hold it up.
    Runtime runtime({.device = path,
                     .cpu_threads = scfree::describe_cpu().cores,
                     .scheduler = Scheduler::dynamic,
                     .chunk = 16,
                     .groups = 2});
    const auto launches = [&] { return on_devices(runtime.report(), &WorkerReport::launches); };
    Index pause_until = 0;
    int pauses = 0;
    visit.cpu = [&, master = std::this_thread::get_id()](Range task,
                                                         std::span<std::int64_t> visits) {
      if (std::this_thread::get_id() == master && launches() < pause_until) {
        ++pauses;
        std::this_thread::sleep_for(pause);
      }
      for (Index i = task.begin; i < task.end; ++i) ++visits[i];
    };

    // A first pass measures the device, so that the second's launches have work budget to spare.
    std::vector<std::int64_t> visits(element_count);
    scfree::reduce(runtime, visit, element_count, visits);
    pause_until = launches() + launches_wanted;
    scfree::reduce(runtime, visit, element_count, visits);

    CHECK(pauses > 0);
    CHECK(launches() >= pause_until);
    CHECK(on_devices(runtime.report(), &WorkerReport::tasks) > 0);
    CHECK(std::ranges::count(visits, 2) == element_count);
    CHECK(elements_run(runtime) == 2 * element_count);
  }
}

TEST_CASE("every element runs once on two devices" * doctest::test_suite("two devices") *
          doctest::skip()) {
  if (scfree::list_devices().size() < 2) {
    MESSAGE("skipped: there are not two OpenCL devices");
    return;
  }
  const auto check_both = [](Runtime& runtime) {
    check_exactly_once(runtime);
    const scfree::Report report = runtime.report();
    REQUIRE(report.workers.size() == 3);
    CHECK(report.workers[1].tasks > 0);
    CHECK(report.workers[2].tasks > 0);
  };
  const std::vector<Setup> setups = with(transport_setups(), &Options::opencl_device, {0, 1});
  on_each(setups, check_both);
  // Room for the visits, and for less than one of the arrays.
  constexpr Index cap = element_count * (sizeof(std::int64_t) + 3);
  on_each(with(setups, &Options::device_memory, cap), check_both);
}
