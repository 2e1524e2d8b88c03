// The solvers' elementary functions, against the C library's on long doubles.
#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "solvers/algebra/elementary.hpp"

namespace scfree::algebra {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

TEST_CASE("directions are right in every quadrant") {
  std::mt19937_64 random(1);
  std::uniform_real_distribution draw(-3.0, 3.0);
  for (int i = 0; i < 2000; ++i) {
    const double turns = i < 48 ? (i - 24) / 8.0 : draw(random);
    const long double angle = 2 * std::numbers::pi_v<long double> * turns;
    CAPTURE(turns);
    REQUIRE(std::abs(direction_at(turns).cosine - std::cos(angle)) < epsilon);
    REQUIRE(std::abs(direction_at(turns).sine - std::sin(angle)) < epsilon);
  }
  CHECK(direction_at(1e300).cosine == 1);
  CHECK(direction_at(0.25).cosine == 0);
}

TEST_CASE("logarithms are right over the whole range") {
  for (int exponent = -1070; exponent < 1024; ++exponent) {
    const double x = std::ldexp(1.37, exponent);
    const long double expected = std::log(static_cast<long double>(x));
    CAPTURE(x);
    REQUIRE(std::abs(logarithm(x) - expected) < epsilon * std::abs(expected));
  }
  CHECK(logarithm(0) == -std::numeric_limits<double>::infinity());
}

}  // namespace
}  // namespace scfree::algebra
