// The master's bookkeeping, apart from threads and devices.
#include <doctest/doctest.h>

#include <map>
#include <random>
#include <vector>

#include "patterns/batch/table_cache.hpp"
#include "schedule/claims.hpp"

namespace scfree::detail {
namespace {

TEST_CASE("the table used longest ago gives way, but none of an unfinished batch") {
  TableCache cache(3 * TableCache::footprint(100));
  const auto is_new = [&](std::uint64_t serial, Index batch) {
    return cache.place(serial, 100, batch).value_or(TableCache::Found{0, false}).is_new;
  };
  for (const int serial : {1, 2, 3}) CHECK(is_new(serial, 0));
  CHECK(!cache.place(4, 100, 1));
  CHECK(!is_new(1, 1));
  cache.release(0);
  CHECK(is_new(4, 1));
  CHECK(!is_new(3, 1));
  CHECK(!cache.place(2, 100, 1));
}

TEST_CASE("a table that is said to be cached has not been written over") {
  std::mt19937 random(1);
  std::vector<std::uint64_t> memory(8192);
  TableCache cache(std::ssize(memory));
  std::map<Index, std::vector<std::pair<std::uint64_t, Range>>> in_use;
  int hits = 0;
  for (Index batch = 0; batch < 300; ++batch) {
    for (int task = 0; task < 4; ++task) {
      const std::uint64_t serial = 1 + random() % 30;
      const auto bytes = static_cast<Index>(serial * 37);
      const auto found = cache.place(serial, bytes, batch);
      if (!found) continue;
      REQUIRE(found->offset + bytes <= std::ssize(memory));
      if (found->is_new) std::fill_n(&memory[found->offset], bytes, serial);
      hits += found->is_new ? 0 : 1;
      in_use[batch].emplace_back(serial, Range{found->offset, found->offset + bytes});
    }
    for (const auto& [serial, bytes] : in_use[batch - 2])
      CHECK(std::count(&memory[bytes.begin], &memory[bytes.end - 1] + 1, serial) == bytes.size());
    cache.release(batch - 2);
  }
  CHECK(hits > 100);
}

TEST_CASE("claims follow rates, so that all end together") {
  std::vector<Claimant> two{{.rate = 900, .latency = 0.01}, {.rate = 100, .latency = 0.01}};
  CHECK(claim_of(policy_kind(Scheduler::adaptive), two, 0, 1000) == 900);
  CHECK(claim_of(policy_kind(Scheduler::adaptive), two, 1, 1000) == 100);
  two[1].in_hand = 200;
  CHECK(claim_of(policy_kind(Scheduler::adaptive), two, 1, 800) == 0);
  CHECK(claim_of(policy_kind(Scheduler::dynamic), two, 1, 800) == 800);
}

TEST_CASE("a claimant gets nothing that it would finish last, and a probe while unmeasured") {
  std::vector<Claimant> two{{.rate = 1000, .latency = 0.001}, {.rate = 1000, .latency = 0.5}};
  CHECK(claim_of(policy_kind(Scheduler::adaptive), two, 0, 100) == 100);
  CHECK(claim_of(policy_kind(Scheduler::adaptive), two, 1, 100) == 0);
  two[1] = {.probe = 8};
  CHECK(claim_of(policy_kind(Scheduler::adaptive), two, 1, 100) == 8);
  two[1].in_hand = 8;
  CHECK(claim_of(policy_kind(Scheduler::adaptive), two, 1, 100) == 0);
}

TEST_CASE("a static split counts what each has had") {
  const std::vector<Claimant> two{{.weight = 1, .claimed = 30}, {.weight = 1, .claimed = 10}};
  CHECK(claim_of(policy_kind(Scheduler::static_even), two, 0, 60) == 20);
  CHECK(claim_of(policy_kind(Scheduler::static_even), two, 1, 60) == 40);
}

}  // namespace
}  // namespace scfree::detail
