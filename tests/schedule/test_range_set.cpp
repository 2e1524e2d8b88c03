// RangeSet and WorkPool against plain bitmaps.
#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bitset>
#include <vector>

#include "base/range_set.hpp"
#include "schedule/work_pool.hpp"

using namespace scfree;
using namespace scfree::detail;

namespace {

constexpr Index universe = 96;
using Bitmap = std::bitset<universe>;

/// From `least` to `most`, whatever the size of the case.
Index pick(Index least, Index most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// Some are empty, and some end before they begin.
Range pick_range() {
  const Index begin = pick(0, universe);
  return {begin, std::min(begin + pick(-2, 24), universe)};
}

Bitmap bitmap_of(Range range) {
  Bitmap bits;
  for (Index i = range.begin; i < range.end; ++i) bits.set(i);
  return bits;
}

Bitmap pick_bitmap() {
  Bitmap bits;
  for (Index n = pick(0, 5); n > 0; --n) bits |= bitmap_of(pick_range());
  return bits;
}

std::vector<Range> runs_of(const Bitmap& bits) {
  std::vector<Range> runs;
  for (Index i = 0; i < universe; ++i) {
    if (!bits[i]) continue;
    if (runs.empty() || runs.back().end != i) runs.push_back({i, i});
    ++runs.back().end;
  }
  return runs;
}

RangeSet set_of(const Bitmap& bits) {
  RangeSet set;
  for (const Range run : runs_of(bits)) set.add(run);
  return set;
}

bool same(const RangeSet& set, const Bitmap& bits) {
  const std::vector<Range> runs = runs_of(bits);
  return set.ranges() == runs && set.size() == static_cast<Index>(bits.count()) &&
         set.empty() == bits.none() &&
         (runs.empty() || (set.front() == runs.front() && set.back() == runs.back()));
}

/// The units of a loop of `count` elements that lie wholly in `bits`.
Bitmap whole_units(const Bitmap& bits, Index count, Index unit) {
  Bitmap whole;
  for (Index begin = 0; begin < count; begin += unit) {
    const Bitmap one = bitmap_of({begin, std::min(begin + unit, count)});
    if ((one & bits) == one) whole |= one;
  }
  return whole;
}

}  // namespace

TEST_CASE("a range set joins ranges that touch, and splits those that lose their middle") {
  constexpr Index far = Index{1} << 40;
  RangeSet set({0, 10});
  set.add({20, far});
  set.add({10, 20});
  CHECK(set.ranges() == std::vector<Range>{{0, far}});
  set.remove({3, 5});
  CHECK(set.ranges() == std::vector<Range>{{0, 3}, {5, far}});
  CHECK(set.size() == far - 2);
}

TEST_CASE("a range set agrees with a bitmap after any changes") {
  CHECK(rc::check([] {
    RangeSet set;
    Bitmap bits;
    for (Index steps = pick(1, 30); steps > 0; --steps) {
      const Range range = pick_range();
      const Bitmap other = pick_bitmap();
      RC_ASSERT(same(set.within(range), bits & bitmap_of(range)));
      RC_ASSERT(same(set.gaps(range), ~bits & bitmap_of(range)));
      RC_ASSERT(same(set.within(set_of(other)), bits & other));

      const bool whole_set = pick(0, 3) == 0;
      const Bitmap change = whole_set ? other : bitmap_of(range);
      if (pick(0, 1) == 0) {
        whole_set ? set.add(set_of(other)) : set.add(range);
        bits |= change;
      } else {
        whole_set ? set.remove(set_of(other)) : set.remove(range);
        bits &= ~change;
      }
      RC_ASSERT(same(set, bits));
    }
  }));
}

TEST_CASE("a range set may be added to and removed from itself") {
  RangeSet set({0, 10});
  set.add({20, 30});
  set.add(set);
  CHECK(set.ranges() == std::vector<Range>{{0, 10}, {20, 30}});
  set.remove(set);
  CHECK(set.empty());
  CHECK(set.ranges().empty());
}

TEST_CASE("a device takes its own rows and then the front; the CPU the back, and then the rest") {
  constexpr std::size_t device = 0;
  constexpr std::size_t cpu = 1;
  WorkPool pool({0, 95}, 10);
  pool.add_worker(RangeSet({25, 60}), true);
  pool.add_worker({}, false);
  CHECK(pool.take(device, 10) == Range{30, 40});
  CHECK(pool.take(cpu, 10) == Range{90, 95});
  CHECK(pool.take(cpu, 100) == Range{60, 90});
  CHECK(pool.take(cpu, 30) == Range{0, 30});
  CHECK(pool.take(cpu, 10) == Range{50, 60});
  CHECK(pool.take(device, 100) == Range{40, 50});
  CHECK(pool.empty());
}

TEST_CASE("a pool gives out each element once, in whole units, a worker's own rows first") {
  CHECK(rc::check([] {
    const Index count = pick(0, universe);
    const Index unit = pick(1, 9);
    WorkPool pool({0, count}, unit);
    Bitmap left = bitmap_of({0, count});
    Bitmap owned;
    std::vector<Bitmap> own;

    while (left.any()) {
      const Index action = own.empty() ? 0 : pick(0, 9);
      if (action == 0) {
        const Bitmap resident = pick_bitmap();
        pool.add_worker(set_of(resident), pick(0, 1) == 0);
        own.push_back(whole_units(resident & left & ~owned, count, unit));
        owned |= own.back();
      } else if (action == 1) {
        const Bitmap rows = whole_units(pick_bitmap(), count, unit);
        RC_ASSERT(same(pool.withdraw(set_of(rows)), rows & left));
        left &= ~rows;
      } else {
        const auto worker = static_cast<std::size_t>(pick(0, std::ssize(own) - 1));
        const Index size = unit * pick(1, 4);
        const Bitmap mine = own[worker] & left;
        const Bitmap loose = left & ~owned;
        RC_ASSERT(pool.has_resident(worker) == mine.any());
        const Range rows = pool.take(worker, size);
        const Bitmap taken = bitmap_of(rows);
        const Bitmap allowed = mine.any() ? mine : loose.any() ? loose : left;
        RC_ASSERT(taken.any() && rows.size() <= size);
        RC_ASSERT((taken & ~allowed).none());
        RC_ASSERT(whole_units(taken, count, unit) == taken);
        left &= ~taken;
      }
      RC_ASSERT(pool.size() == static_cast<Index>(left.count()));
    }
    RC_ASSERT(pool.empty());
  }));
}

// Rows that a device wrote in a loop with another unit are withdrawn wherever they end.
TEST_CASE("a pool gives out each element once after any rows are withdrawn") {
  CHECK(rc::check([] {
    const Index count = pick(0, universe);
    const Index unit = pick(1, 9);
    WorkPool pool({0, count}, unit);
    const Bitmap bound = pick_bitmap();
    pool.add_worker(set_of(pick_bitmap()), true);
    pool.withdraw(set_of(bound));
    pool.add_worker({}, false);
    for (Bitmap left = bitmap_of({0, count}) & ~bound; left.any();) {
      RC_ASSERT(pool.size() == static_cast<Index>(left.count()));
      const Bitmap taken = bitmap_of(pool.take(pick(0, 1), unit * pick(1, 4)));
      RC_ASSERT(taken.any() && (taken & ~left).none());
      left &= ~taken;
    }
    RC_ASSERT(pool.empty());
  }));
}
