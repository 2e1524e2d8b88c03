// `Constant` parameters, `any_lane`, and the less common functions of math.h.
#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

namespace scfree::test {
namespace {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wvla"
SCFREE_LANE_FUNCTION(add_powers, (In<int> x, Sum<long> sums, Constant<int> count, int divisor), {
  Long powers[count];
  powers[0] = 1;
  for (int j = 1; j < count; ++j) powers[j] = powers[j - 1] * x[0];
  for (int j = count - 1; j >= 0; --j) emit(sums, j, powers[j]);
  if (any_lane(x[0] < 0)) emit_if(x[0] < 0, sums, 0, 100 / divisor);
});
#pragma GCC diagnostic pop

SCFREE_LANE_FUNCTION(apply_math, (In<double> in, Out<double> y), {
  const Double x = in[0] * 1;
  y[0] = tan(x) + asin(x) + 2 * acos(x) + atan(x) + atan2(x, 2.0) + hypot(x, 2.0);
  y[1] = sinh(x) + cosh(x) + tanh(x) + asinh(x) + acosh(x + 1) + atanh(x) + cbrt(x);
  y[2] = exp2(x) + expm1(x) + log2(x) + log10(x) + log1p(x) + erf(x) + 2 * erfc(x);
  y[3] = tgamma(x) + lgamma(x) + round(9 * x) + trunc(9 * x) + fmod(9 * x, 2.0) + copysign(2.0, -x);
  y[4] = fmin(x, (double)NAN) + fmax((double)NAN, x) + fmin(x, 0.5) + fmax(x, 0.25);
});

}  // namespace

// PoCL 3.1 would run the inner loops for a group's idle items too, given the chance.
TEST_CASE("a constant sizes a local array, and a branch that no lane takes is skipped") {
  std::vector<int> values(37);
  std::iota(values.begin(), values.end(), 1);
  std::vector<Setup> setups = device_alone();
  setups.push_back(cpu_setups().front());
  on_each(with(with(setups, &Options::scheduler, Scheduler::dynamic), &Options::chunk, 5),
          [&](Runtime& runtime) {
            for (const int count : {3, 4}) {
              std::vector<long> sums(4);
              reduce(runtime, add_powers, std::ssize(values), values, sums, count, 0);
              CHECK(sums == std::vector<long>{37, 703, 17575, count == 4 ? 703 * 703 : 0});
            }
          });
}

TEST_CASE("the less common functions agree with C's") {
  const std::vector<double> values{0.1, 0.5, 0.93};
  const auto check = [&](Runtime& runtime) {
    Array<double> results(runtime, std::ssize(values), 5);
    reduce(runtime, apply_math, results.rows(), values, results);
    for (Index i = 0; i < results.rows(); ++i) {
      using namespace std;
      const double x = values[i];
      const std::array expected{
          tan(x) + asin(x) + 2 * acos(x) + atan(x) + atan2(x, 2.0) + hypot(x, 2.0),
          sinh(x) + cosh(x) + tanh(x) + asinh(x) + acosh(x + 1) + atanh(x) + cbrt(x),
          exp2(x) + expm1(x) + log2(x) + log10(x) + log1p(x) + erf(x) + 2 * erfc(x),
          tgamma(x) + lgamma(x) + round(9 * x) + trunc(9 * x) + fmod(9 * x, 2.0) - 2,
          2 * x + min(x, 0.5) + max(x, 0.25)};
      CHECK(std::ranges::equal(results.read({i, i + 1}), expected,
                               [](double a, double b) { return abs(a - b) < 1e-12; }));
    }
  };
  on_each(lane_setups(), check);
  on_each(device_alone(), check);
}

}  // namespace scfree::test
