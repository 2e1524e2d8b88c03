// What a rank may take of its node: cores, devices and memory.
#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/node_share.hpp"
#include "device/discovery.hpp"
#include "memory/host_budget.hpp"
#include "scratch.hpp"

namespace scfree::test {
namespace {

using namespace detail;

TEST_CASE("ranks share with those on their node that have their processors, or see their GPUs") {
  const std::vector<RankLocation> locations{{.node = 0, .processors = 0b0011, .visible_gpus = 1},
                                            {.node = 1, .processors = 0b0011, .visible_gpus = 1},
                                            {.node = 0, .processors = 0b1100, .visible_gpus = 1},
                                            {.node = 0, .processors = 0b0011, .visible_gpus = 2}};
  const auto places = [&](int rank) {
    const NodeShare share = share_of(locations, rank);
    return std::vector{share.node.index,       share.node.count, share.processors.index,
                       share.processors.count, share.gpus.index, share.gpus.count};
  };
  CHECK(places(0) == std::vector{0, 3, 0, 2, 0, 2});
  CHECK(places(1) == std::vector{0, 1, 0, 1, 0, 1});
  CHECK(places(2) == std::vector{1, 3, 0, 1, 1, 2});
  CHECK(places(3) == std::vector{2, 3, 1, 2, 0, 1});
}

TEST_CASE("every core and device is used, and shared only where there are too few") {
  for (int ranks = 1; ranks <= 9; ++ranks) {
    for (int things = 1; things <= 9; ++things) {
      int cores = 0;
      std::vector<int> users(things);
      for (int rank = 0; rank < ranks; ++rank) {
        const Share share{rank, ranks};
        cores += share.of(things);
        for (int device = 0; device < things; ++device) users[device] += share.uses(device, things);
      }
      CHECK(cores == std::max(ranks, things));
      CHECK(std::accumulate(users.begin(), users.end(), 0) == std::max(ranks, things));
      CHECK(std::ranges::min(users) == std::max(1, ranks / things));
      for (int rank = 0; rank < ranks; ++rank)
        CHECK(Share{rank, ranks}.users(things) == users[rank % things]);
    }
  }
}

TEST_CASE("a rank gets its share of the GPUs, and knows how many others use them") {
  std::vector<Capabilities> found(4);
  for (int i = 0; i < 4; ++i) {
    found[i].index = i;
    found[i].version = 120;
    found[i].type = i == 0 ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
  }
  const auto chosen = [&](Share gpus) {
    std::vector<std::pair<int, int>> devices;
    const Settings settings({.device = Path::discrete},
                            {.node = {}, .processors = {}, .gpus = gpus});
    for (const Capabilities& one : choose_devices(found, settings))
      devices.emplace_back(one.index, one.ranks);
    return devices;
  };
  CHECK(chosen({0, 2}) == std::vector{std::pair{1, 1}, {3, 1}});
  CHECK(chosen({1, 2}) == std::vector{std::pair{2, 1}});
  CHECK(chosen({3, 4}) == std::vector{std::pair{1, 2}});
}

TEST_CASE("free memory is the least that the system and any cgroup above the process leave") {
  const ScratchFolder root;
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable: 8000 kB\n");
  CHECK(free_memory(root.path()) == 8000 * 1024);

  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "5000000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 1000000\nfile 3900000\n");
  CHECK(free_memory(root.path()) == 4'000'000);

  root.write("proc/self/cgroup", "4:memory:/job\n3:cpu:/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "3000000\n");
  root.write("sys/fs/cgroup/memory/job/memory.stat", "rss 1\ntotal_rss 500000\n");
  CHECK(free_memory(root.path()) == 2'500'000);
}

}  // namespace
}  // namespace scfree::test
