// The master with real threads. ThreadSanitizer runs these cases too.
#include <doctest/doctest.h>
#include <sched.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "base/clock.hpp"
#include "device/thread_pool.hpp"
#include "schedule/master.hpp"
#include "schedule/policies/adaptive.hpp"
#include "schedule/policies/dynamic.hpp"

using namespace scfree;
using namespace scfree::detail;

namespace {

/// Threads, and the master's own slot.
class Cores {
 public:
  static constexpr int max_threads = 12;

  WorkerStats run(Index count, const Policy& policy, int threads, bool master_works,
                  const CpuTask& task) {
    WorkerStats stats;
    Master master({0, count}, policy);
    if (threads > 0) {
      pool_.prepare(task, threads, {});
      master.add(pool_, pool_speed_, stats);
    }
    if (master_works) {
      master_slot_.prepare(task, 1, {});
      master.add(master_slot_, master_speed_, stats);
    }
    for (Backoff backoff(0); !master.done();) master.poll(now()) ? backoff.reset() : backoff.wait();
    return stats;
  }

  /// The counts are plain memory, which only the mailboxes order.
  void check_each_runs_once(Index count, const Policy& policy, int threads, bool master_works) {
    INFO(count, " elements in units of ", policy.unit(), " on ", threads, " threads");
    std::vector<int> runs(count);
    std::vector<Index> tasks(max_threads + 1);
    const WorkerStats stats = run(count, policy, threads, master_works, [&](int slot, Range task) {
      ++tasks.at(slot);
      for (Index i = task.begin; i < task.end; ++i) ++runs.at(i);
    });
    CHECK(std::ranges::count(runs, 1) == count);
    CHECK(stats.elements == count);
    const auto first = tasks.begin() + (master_works ? 0 : 1);
    CHECK(stats.tasks == std::accumulate(first, tasks.begin() + threads + 1, Index{0}));
  }

 private:
  ThreadPool pool_{max_threads};
  MasterSlot master_slot_;
  Speed pool_speed_;
  Speed master_speed_;
};

/// Confines the calling thread, and those that it starts, to one processor.
class OneCore {
 public:
  OneCore() {
    REQUIRE(sched_getaffinity(0, sizeof before_, &before_) == 0);
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  }
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;
  ~OneCore() { sched_setaffinity(0, sizeof before_, &before_); }

 private:
  cpu_set_t before_{};
};

void check_every_mix() {
  Cores cores;
  for (const int threads : {0, 1, 3, Cores::max_threads}) {
    for (const bool master_works : {false, true}) {
      if (threads == 0 && !master_works) continue;
      for (const Index count : {0, 1, 11, 400}) {
        cores.check_each_runs_once(count, DynamicPolicy(1), threads, master_works);
      }
      cores.check_each_runs_once(1000, DynamicPolicy(7), threads, master_works);
      cores.check_each_runs_once(100'003, AdaptivePolicy(64), threads, master_works);
    }
  }
}

}  // namespace

TEST_CASE("each element runs once on any mix of threads, in tiny tasks") { check_every_mix(); }

TEST_CASE("each element runs once when all the threads share one core") {
  const OneCore confined;
  check_every_mix();
}

TEST_CASE("a pool serves many short passes, each on another number of threads") {
  Cores cores;
  for (int pass = 0; pass < 150; ++pass) {
    cores.check_each_runs_once(pass % 17, DynamicPolicy(1), 1 + pass % Cores::max_threads,
                               pass % 5 == 0);
  }
}

TEST_CASE("a task's exception reaches the master, and the slots serve the next pass") {
  Cores cores;
  for (const int threads : {0, 1, 5}) {
    for (const Index failing : {0, 50, 99}) {
      INFO(threads, " threads, failing from ", failing);
      const CpuTask task = [&](int /*slot*/, Range rows) {
        if (rows.begin >= failing) throw std::runtime_error("the task failed");
      };
      CHECK_THROWS_WITH(cores.run(100, DynamicPolicy(1), threads, threads != 1, task),
                        "the task failed");
      cores.check_each_runs_once(100, DynamicPolicy(1), threads, true);
    }
  }
}
