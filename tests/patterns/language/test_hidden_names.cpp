// Nothing else in a program changes what a function's names mean on one worker alone.
#include <doctest/doctest.h>

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <vector>

#include <scfree/scfree.hpp>

#include "patterns/language/workers.hpp"

namespace scfree::test::hidden_names {

namespace earth {
SCFREE_CONSTANT(int, gravity, 10);
SCFREE_STRUCT(Body, { int mass; });
SCFREE_HELPER(int, weight, (Body body), { return body.mass * gravity; });
[[maybe_unused]] inline int weight(Body /*body*/) { return -1; }  // Found through its argument.
}  // namespace earth

namespace moon {
[[maybe_unused]] constexpr int gravity = 2;
using uint8_t = int;
struct Body {
  unsigned mass;
};

SCFREE_HELPER(Int, fall, (Int time), { return gravity * time; });
SCFREE_OPERATION(Capped, int, 0, { return min(a + b, gravity); });
SCFREE_FUNCTION(use_all, (Out<int> y, Reduce<Capped> total), {
  const Body debt = {-3};
  y[0] = gravity;
  y[1] = weight(debt);
  y[2] = fall(2);
  y[3] = (uint8_t)(300 + element);
  emit(total, 0, 7);
});
SCFREE_STENCIL(pull, (Field<int> u), { next(u) = u() + gravity; });
}  // namespace moon

namespace {

TEST_CASE("a declared name means its declaration, whatever hides it from C++") {
  on_each(lone_workers(), [](Runtime& runtime) {
    Array<int> rows(runtime, 2, 4);
    int total = 0;
    reduce(runtime, moon::use_all, 2, rows, total);
    CHECK(rows.gather({0, 1}) == std::vector{10, -30, 20, 44});
    CHECK(total == 10);

    Grid<int> grid(runtime, {3});
    sweep(runtime, moon::pull, 2, grid);
    CHECK(grid.gather() == std::vector{20, 20, 20});
  });
}

SCFREE_FUNCTION(use_limits, (Out<double> y), {
  y[0] = DBL_MAX / (DBL_MAX / 2) + INT64_C(-1) + INT_MIN / INT_MAX - (-INFINITY < FLT_MIN) + M_PI;
});

SCFREE_CONSTANT(int, width, 4);
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): as careless programs have
// them.
#define width 5
#define max(a, b) ((a) > (b) ? (a) : (b))
#pragma push_macro("M_PI")
#undef M_PI
#define M_PI 3.0
SCFREE_FUNCTION(use_width, (Out<double> y), { y[0] = width; });
SCFREE_FUNCTION(use_pi, (Out<double> y), { y[0] = (M_PI); });
SCFREE_HELPER(double, at_least_one, (double x), { return max(x, 1); });
SCFREE_FUNCTION(use_max, (Out<double> y), { y[0] = at_least_one(NAN); });
#pragma pop_macro("M_PI")
#undef max
#undef width
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

template <class Function>
double value_of(Runtime& runtime, const Function& function) {
  std::vector<double> value(1);
  reduce(runtime, function, 1, value);
  return value.front();
}

TEST_CASE("a device refuses a macro in the place of a name that it knows") {
  on_each(device_alone(), [](Runtime& runtime) {
    check_throws<BuildError>([&] { value_of(runtime, use_width); }, {"use_width", "macro width"});
    check_throws<BuildError>([&] { value_of(runtime, use_pi); }, {"use_pi", "macro M_PI"});
    check_throws<BuildError>([&] { value_of(runtime, use_max); }, {"use_max", "macro max"});
    CHECK(value_of(runtime, use_limits) == M_PI - 1);
  });
  on_each(lane_setups(), [](Runtime& runtime) {
    CHECK(value_of(runtime, use_limits) == M_PI - 1);
    CHECK(value_of(runtime, use_width) == 5);
    CHECK(value_of(runtime, use_pi) == 3);
    CHECK(value_of(runtime, use_max) == 1);
  });
}

}  // namespace
}  // namespace scfree::test::hidden_names
