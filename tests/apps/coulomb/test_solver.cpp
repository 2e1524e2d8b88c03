#include <cmath>
#include <numbers>
#include <random>

#include "setups.hpp"
#include "solvers/coulomb/coulomb.hpp"

namespace scfree::coulomb {
namespace {

/// erf(r √exponent) / r.
double smeared(const Point& a, const Point& b, double exponent) {
  const double r = std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  return r > 0 ? std::erf(r * std::sqrt(exponent)) / r : 2 * std::sqrt(exponent / std::numbers::pi);
}

/// Solves with probes at, near and far from each centre, and checks against the closed forms.
Result check_solution(Runtime& runtime, const std::vector<Centre>& centres,
                      const Settings& settings) {
  INFO("order ", settings.order, ", threshold ", settings.threshold, ", exponents ",
       centres.front().exponent, " and ", centres.back().exponent);
  std::vector<Point> probes;
  for (const auto& [at, charge, exponent] : centres) {
    for (const double step : {0.0, 0.4 / std::sqrt(exponent), 1.3 / std::sqrt(exponent), 3.0})
      probes.push_back({at[0] + step, at[1] - step / 2, at[2] + step / 3});
  }
  Result result = solve(runtime, centres, probes, settings);

  double energy = 0;
  std::vector<double> potentials(probes.size());
  for (const Centre& one : centres) {
    for (const Centre& other : centres) {
      const double joint = one.exponent * other.exponent / (one.exponent + other.exponent);
      energy += one.charge * other.charge * smeared(one.position, other.position, joint);
    }
    for (std::size_t i = 0; i < probes.size(); ++i)
      potentials[i] += one.charge * smeared(one.position, probes[i], one.exponent);
  }
  CHECK(std::abs(result.energy - energy) <= 10 * settings.threshold);
  for (std::size_t i = 0; i < probes.size(); ++i)
    CHECK(std::abs(result.potentials.at(i) - potentials[i]) <= 10 * settings.threshold);
  return result;
}

std::vector<Centre> pair_of(double a, double b) {
  return {{{0.1, -0.2, 0.3}, 1, a}, {{0.9, 0.5, -0.6}, 1, b}};
}

TEST_CASE("the CPU matches the closed forms for soft and sharp pairs") {
  Runtime runtime({.device = Path::cpu});
  check_solution(runtime, pair_of(0.1, 1000), {.threshold = 1e-4});
  check_solution(runtime, pair_of(1000, 30), {.threshold = 1e-6});
  check_solution(runtime, pair_of(0.1, 1), {.threshold = 1e-8});
}

TEST_CASE("the closed forms hold at the least threshold, and for random charges and orders") {
  Runtime runtime({.device = Path::cpu});
  check_solution(runtime, pair_of(0.1, 1000), {.threshold = 1e-8});
  std::mt19937 random(3);
  std::uniform_real_distribution within(-2.0, 2.0);
  for (const int order : {5, 7, 13}) {
    std::vector<Centre> centres(3);
    for (Centre& centre : centres) {
      centre = {{100 + within(random), within(random), within(random)},
                within(random),
                std::pow(10, 1 + within(random))};
    }
    check_solution(runtime, centres, {.order = order, .threshold = 1e-4});
  }
}

TEST_CASE("rank reduction changes the answer by less than the threshold") {
  Runtime runtime({.device = Path::cpu});
  const Result reduced = check_solution(runtime, pair_of(1, 5), {.threshold = 1e-5});
  const Result whole =
      check_solution(runtime, pair_of(1, 5), {.threshold = 1e-5, .rank_reduction = false});
  CHECK(std::abs(reduced.energy - whole.energy) < 1e-5);
  CHECK(std::abs(reduced.energy - whole.energy) > 1e-13);
}

TEST_CASE("the tree grows where the function is sharp, and as the threshold falls") {
  Runtime runtime({.device = Path::cpu});
  const std::vector<Centre> centres{{{-3, 0, 0}, 1, 1000}, {{3, 0, 0}, 1, 0.5}};
  const Result coarse = check_solution(runtime, centres, {.order = 6, .threshold = 1e-3});
  const Result fine = check_solution(runtime, centres, {.order = 6, .threshold = 1e-5});
  CHECK(fine.probe_levels[0] >= fine.probe_levels[4] + 4);
  CHECK(fine.density_nodes > coarse.density_nodes);
  CHECK(fine.terms > coarse.terms);
}

TEST_CASE("a far probe, which deepens the tree, does not spoil the energy") {
  Runtime runtime({.device = Path::cpu});
  const Result result = solve(runtime, std::array{Centre{{}, 10, 1}}, std::vector{Point{1e6, 0, 0}},
                              {.threshold = 1e-4});
  CHECK(result.depth > 18);
  CHECK(std::abs(result.energy - 100 * std::sqrt(2 / std::numbers::pi)) < 1e-3);
  CHECK(std::abs(result.potentials.at(0) - 1e-5) < 1e-3);
}

TEST_CASE("charges that cancel, or are zero, give nothing") {
  Runtime runtime({.device = Path::cpu});
  check_solution(runtime, {{{1, 2, 3}, 0, 4}}, {});
  check_solution(runtime, {{{1, 2, 3}, 2, 4}, {{1, 2, 3}, -2, 4}}, {});
}

TEST_CASE("each path matches the closed forms, alone and with the CPU beside it") {
  test::on_each(test::device_setups("live", Transport::automatic), [](Runtime& runtime) {
    check_solution(runtime, pair_of(1, 10), {.order = 5, .threshold = 1e-3});
  });
}

TEST_CASE("a GPU matches the closed forms" * doctest::test_suite("gpu") * doctest::skip()) {
  test::require_gpu();
  test::on_each(test::device_setups("live", Transport::automatic), [](Runtime& runtime) {
    for (const double threshold : {1e-4, 1e-6, 1e-8}) {
      for (const double exponent : {0.1, 10.0, 1000.0})
        check_solution(runtime, pair_of(exponent, 1000), {.threshold = threshold});
    }
    check_solution(runtime, example_molecule(12), {.threshold = 1e-8});
  });
}

TEST_CASE("problems out of range are refused by cause") {
  Runtime runtime({.device = Path::cpu});
  const auto check_refused = [&](const std::vector<Centre>& centres, const Settings& settings,
                                 std::initializer_list<std::string> parts) {
    test::check_throws<InputError>([&] { solve(runtime, centres, {}, settings); }, parts);
  };
  check_refused(pair_of(1, 0), {}, {"centre 2", "positive exponent"});
  check_refused(pair_of(NAN, 1), {}, {"centre 1"});
  check_refused({}, {}, {"centres"});
  check_refused(pair_of(1, 1), {.order = 3}, {"order", "from 4 to 20"});
  check_refused(pair_of(1, 1), {.order = 4, .threshold = 1e-8}, {"at order 4", "1e-05"});
  check_refused({{{0, 0, 0}, 1e9, 1}}, {}, {"f64", "raise the threshold"});
  check_refused({{{1e12, 0, 0}, 1, 1}}, {}, {"from the origin"});
}

}  // namespace
}  // namespace scfree::coulomb
