// This file is compiled as a careless program might be: for the host, with leave to fuse.
#include <cmath>
#include <random>

#include "setups.hpp"

namespace scfree::test {

#define ROTATION                              \
  {                                           \
    for (int j = 0; j < columns(z); j += 2) { \
      const Real x = z[j];                    \
      const Real y = z[j + 1];                \
      const Real cosine = by[j];              \
      const Real sine = by[j + 1];            \
      turned[j] = x * cosine - y * sine;      \
      turned[j + 1] = y * cosine + x * sine;  \
    }                                         \
  }
SCFREE_FUNCTION(rotate, (In<real> z, In<real> by, Out<real> turned), ROTATION);
// NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the language has no references.
SCFREE_LANE_FUNCTION(rotate_on_lanes, (In<real> z, In<real> by, Out<real> turned), ROTATION);

namespace {

double rounded_product(double a, double b) {
  const volatile double product = a * b;
  return product;
}

TEST_CASE("an element function still rounds each operation") {
  constexpr Index rows = 100;
  constexpr Index columns = 32;
  Runtime runtime({.device = Path::cpu});
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  std::vector<double> z(rows * columns);
  std::vector<double> by(z.size());
  for (auto* values : {&z, &by}) std::ranges::generate(*values, [&] { return normal(random); });
  std::vector<double> expected;
  for (std::size_t i = 0; i < z.size(); i += 2) {
    expected.push_back(rounded_product(z[i], by[i]) - rounded_product(z[i + 1], by[i + 1]));
    expected.push_back(rounded_product(z[i + 1], by[i]) + rounded_product(z[i], by[i + 1]));
  }

  const auto result_of = [&](const auto& function) {
    Array<double> turned(runtime, rows, columns);
    reduce(runtime, function, rows, Array<double>::view(runtime, z, columns),
           Array<double>::view(runtime, by, columns), turned);
    return turned.gather({0, rows});
  };
  CHECK((result_of(rotate) == expected));
  CHECK((result_of(rotate_on_lanes) == expected));
}

#if defined(FP_FAST_FMA) || defined(__FMA__)
TEST_CASE("a block function's C++ is refused in reproducible mode, and only there") {
  const BlockFunction<Sum<int>> count{
      .name = "count",
      .parameters = "total",
      .cpu = [](Range task, std::span<Index> total) { total[0] += task.size(); },
      .reproducible_grain = 1};
  Index total = 0;
  Runtime normal({.device = Path::cpu});
  reduce(normal, count, 10, total);
  CHECK(total == 10);
  Runtime reproducible({.device = Path::cpu, .reproducible = true});
  check_throws<InputError>([&] { reduce(reproducible, count, 10, total); },
                           {"count", "-ffp-contract=off"});
}
#endif

}  // namespace
}  // namespace scfree::test
