#include <doctest/doctest.h>

#include <functional>

#include "engine/group_tuner.hpp"

namespace scfree::detail {
namespace {

using ByLoop = std::function<double(int loop, bool is_rival)>;

/// Whether the rival wins, if loops take `seconds` for their `elements`.
bool rival_wins(
    const ByLoop& seconds, const ByLoop& elements = [](int, bool) { return 100; }) {
  GroupTuner tuner;
  tuner.record(100, 1);
  tuner.begin_race();
  for (int loop = 0; loop < 100; ++loop) {
    const bool is_rival = tuner.is_rivals_turn();
    if (const auto won = tuner.record(elements(loop, is_rival), seconds(loop, is_rival)))
      return *won;
  }
  FAIL("the race has not ended");
  return false;
}

TEST_CASE("a rival is built only for a kernel that has run far longer than its build") {
  GroupTuner tuner;
  tuner.record(1, 2);
  CHECK(tuner.wants_rival(0.1));
  CHECK_FALSE(tuner.wants_rival(1));
  CHECK_FALSE(tuner.is_rivals_turn());
}

TEST_CASE("a rival wins only if it is clearly faster") {
  CHECK(rival_wins([](int, bool is_rival) { return is_rival ? 0.7 : 1; }));
  CHECK_FALSE(rival_wins([](int, bool is_rival) { return is_rival ? 0.95 : 1; }));
  // Its first loop is cold.
  CHECK(rival_wins([](int loop, bool is_rival) { return loop == 1 ? 10 : is_rival ? 0.5 : 1; }));
}

TEST_CASE("loops of other sizes decide nothing") {
  const auto alike = [](int, bool) { return 1; };
  for (int period = 2; period < 5; ++period)
    CHECK_FALSE(rival_wins(alike, [&](int loop, bool) { return loop % period == 1 ? 100 : 10; }));
  CHECK_FALSE(rival_wins(alike, [](int, bool is_rival) { return is_rival ? 1000 : 100; }));
  CHECK_FALSE(rival_wins(alike, [](int, bool is_rival) { return is_rival ? 100 : 0; }));
}

}  // namespace
}  // namespace scfree::detail
