#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <scfree/detail/parallel_for.hpp>

namespace scfree::detail {
namespace {

TEST_CASE("parallel_for covers each index once, in parts of the grain") {
  for (const Index count : {0, 1, 7, 1000}) {
    for (const int threads : {0, 1, 3, 64}) {
      std::vector<std::atomic<int>> runs(count);
      std::atomic<bool> on_grain = true;
      parallel_for(count, 7, threads, [&](Range part) {
        if (part.begin % 7 != 0 || part.size() > 7) on_grain = false;
        for (Index i = part.begin; i < part.end; ++i) ++runs[i];
      });
      CHECK(on_grain);
      CHECK(std::ranges::all_of(runs, [](const std::atomic<int>& run) { return run == 1; }));
    }
  }
}

TEST_CASE("parallel_for throws the first part's error, though a later part fails sooner") {
  std::atomic<bool> later_failed = false;
  const auto fail = [&](Range part) {
    if (part.begin == 1) later_failed = true;
    while (!later_failed) std::this_thread::yield();
    throw std::runtime_error(std::to_string(part.begin));
  };
  CHECK_THROWS_WITH(parallel_for(2, 1, 2, fail), "0");
}

}  // namespace
}  // namespace scfree::detail
