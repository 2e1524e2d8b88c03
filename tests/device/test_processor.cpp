// How many cores the process may use, and where its threads go.
#include <doctest/doctest.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <latch>
#include <set>
#include <thread>
#include <vector>

#include "base/processor.hpp"
#include "device/placement.hpp"
#include "scratch.hpp"

using namespace scfree::detail;
using scfree::test::ScratchFolder;

namespace {

using Processors = std::set<int>;

Processors mask_of(pthread_t thread) {
  cpu_set_t mask{};
  REQUIRE(pthread_getaffinity_np(thread, sizeof mask, &mask) == 0);
  Processors processors;
  for (int i = 0; i < CPU_SETSIZE; ++i) {
    if (CPU_ISSET(i, &mask)) processors.insert(i);
  }
  return processors;
}

/// Calls `body` on a thread that is confined to `processors`.
template <class Body>
void confined_to(const Processors& processors, const Body& body) {
  std::jthread([&] {
    cpu_set_t mask{};
    for (const int processor : processors) CPU_SET(processor, &mask);
    CHECK(sched_setaffinity(0, sizeof mask, &mask) == 0);
    body();
  }).join();
}

/// The masks that `count` new threads have once they are placed.
std::vector<Processors> placed(std::size_t count, int master_processor) {
  std::latch inspected(1);
  std::vector<std::jthread> threads(count);
  std::vector<pthread_t> handles;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { inspected.wait(); });
    handles.push_back(thread.native_handle());
  }
  place_threads(handles, master_processor);
  std::vector<Processors> masks(count);
  std::ranges::transform(handles, masks.begin(), mask_of);
  inspected.count_down();
  return masks;
}

/// The whole mask, its last processor, and every second one.
std::vector<Processors> some_masks() {
  const Processors all = mask_of(pthread_self());
  Processors alternate;
  for (bool keep = true; const int processor : all) {
    if (keep) alternate.insert(processor);
    keep = !keep;
  }
  return {all, {*all.rbegin()}, alternate};
}

}  // namespace

TEST_CASE_FIXTURE(ScratchFolder, "a version 2 quota is the tightest on the way to the root") {
  CHECK_FALSE(cgroup_quota(path()));
  write("proc/self/cgroup", "0::/jobs/job:7/step\n");
  write("sys/fs/cgroup/jobs/job:7/step/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/jobs/other/cpu.max", "10000 100000\n");
  CHECK_FALSE(cgroup_quota(path()));
  write("sys/fs/cgroup/jobs/job:7/cpu.max", "400000 100000\n");
  CHECK(cgroup_quota(path()) == 4.0);
  write("sys/fs/cgroup/jobs/cpu.max", "125000 50000\n");
  write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  CHECK(cgroup_quota(path()) == 2.5);
}

TEST_CASE_FIXTURE(ScratchFolder, "a version 1 quota comes from the cpu controller alone") {
  write("proc/self/cgroup", "5:cpuset:/job\n4:cpu,cpuacct:/job\n1:name=systemd:/job\n0::/job\n");
  write("sys/fs/cgroup/cpuset/job/cpu.cfs_quota_us", "10000\n");
  write("sys/fs/cgroup/cpuset/job/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  CHECK_FALSE(cgroup_quota(path()));
  write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "50000\n");
  CHECK(cgroup_quota(path()) == 0.5);
}

TEST_CASE_FIXTURE(ScratchFolder, "a container that sees its own group as the root has its quota") {
  write("proc/self/cgroup", "3:cpu:/docker/0123abcd\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  CHECK(cgroup_quota(path()) == 3.0);
}

TEST_CASE_FIXTURE(ScratchFolder, "cgroup files that make no sense give no quota") {
  write("proc/self/cgroup", "\nnonsense\n7:cpu\n0::/\n");
  for (const char* limit : {"", "100000", "100000 0", "0 100000", "some words"}) {
    write("sys/fs/cgroup/cpu.max", limit);
    CHECK_MESSAGE(!cgroup_quota(path()), std::string(limit));
  }
}

TEST_CASE("the usable cores are those of the affinity mask, within the quota") {
  for (const Processors& mask : some_masks()) {
    const auto size = static_cast<int>(mask.size());
    const int quota = std::max(1, static_cast<int>(cgroup_quota().value_or(size)));
    confined_to(mask, [&] { CHECK(NodeShare{}.cores() == std::min(size, quota)); });
  }
}

TEST_CASE("threads get separate parts of the mask, away from the master, which stays unbound") {
  for (const Processors& mask : some_masks()) {
    confined_to(mask, [&] {
      for (const std::size_t count : {mask.size() / 2, mask.size() - 1}) {
        for (const int master : {*mask.begin(), *mask.rbegin()}) {
          Processors unused = mask;
          unused.erase(master);
          for (const Processors& part : placed(count, master)) {
            for (const int processor : part) CHECK(unused.erase(processor) == 1);
          }
          CHECK(mask_of(pthread_self()) == mask);
        }
      }
    });
  }
}

TEST_CASE("threads that leave the master no processor of its own stay unbound") {
  for (const Processors& mask : some_masks()) {
    confined_to(mask, [&] {
      for (const Processors& part : placed(mask.size(), *mask.begin())) CHECK(part == mask);
    });
  }
}
