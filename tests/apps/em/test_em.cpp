// EM against a published fit, closed forms, and the textbook's two steps.
#include <doctest/doctest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include "reference.hpp"
#include "setups.hpp"

namespace scfree::test {
namespace {

using doctest::Approx;
using em::Covariance;
using Values = std::vector<double>;

/// Compares two iterations on uniform points, where every point is shared between components.
template <class T>
void check_iterations(Runtime& runtime, Index rows, Index width, int components,
                      Covariance covariance, unsigned seed = 1) {
  INFO(rows, " rows, ", width, " columns, ", components, " components");
  const Points<T> points = uniform_points<T>(rows, width, seed);
  const std::vector<T> centres = points.first_rows(components);
  const em::Settings settings{.components = components,
                              .covariance = covariance,
                              .regularization = 0.05,
                              .tolerance = 0,
                              .max_iterations = 2};
  const em::Fit found = em::fit_from(runtime, points.on(runtime), centres, settings);
  ReferenceEm<T> expected(points, centres, settings);
  for (int i = 0; i < found.iterations; ++i) expected.iterate();

  const double tolerance = std::is_same_v<T, float> ? 2e-5 : 1e-11;
  CHECK(found.iterations == 2);
  CHECK(greatest_gap(found.mixture.weights, expected.mixture.weights) < tolerance);
  CHECK(greatest_gap(found.mixture.means, expected.mixture.means) < tolerance);
  CHECK(greatest_gap(found.mixture.covariances, expected.mixture.covariances) < tolerance);
  CHECK(std::abs(found.log_likelihood - expected.log_likelihood) < tolerance * rows * width);
}

TEST_CASE("Old Faithful has the published likelihood on every path" *
          doctest::skip(lacks_public_data())) {
  const Points<double> points = public_points<double>("tables/faithful.csv");
  const std::vector<double> centres = points.first_rows(2);
  const em::Settings settings{.components = 2, .tolerance = 1e-8};
  ReferenceEm<double> expected(points, centres, settings);
  for (int i = 0; i < 30; ++i) expected.iterate();

  on_each(path_setups(), [&](Runtime& runtime) {
    const Array<double> array = points.on(runtime);
    const em::Fit found = em::fit_from(runtime, array, centres, settings);
    CHECK(std::abs(found.log_likelihood - -1130.264) < 5e-4);
    CHECK(found.converged);
    CHECK(em::label(runtime, array, found.mixture).gather() == expected.labels);
  });
}

TEST_CASE("iterations are the textbook's, with one tile of columns and with several") {
  on_each(device_setups("modest", Transport::automatic, modest_gpu), [](Runtime& runtime) {
    check_iterations<float>(runtime, 3001, 3, 18, Covariance::full);
  });
  on_each(device_alone(), [](Runtime& runtime) {
    check_iterations<double>(runtime, 700, 11, 3, Covariance::full);
    check_iterations<float>(runtime, 700, 11, 3, Covariance::diagonal);
  });
}

// Twice the points go through the blocks, which the case above compares with the textbook.
TEST_CASE("a few very wide points give the mixture that each of them twice does") {
  const Points<double> few = uniform_points<double>(16, 1100, 1);
  Points<double> twice = few;
  twice.values.insert(twice.values.end(), few.values.begin(), few.values.end());
  // So much regularization shares every point between the components.
  const em::Settings settings{.components = 3,
                              .covariance = Covariance::diagonal,
                              .regularization = 20,
                              .tolerance = 0,
                              .max_iterations = 2};
  Runtime alone({.device = Path::cpu});
  const em::Fit expected = em::fit_from(alone, twice.on(alone), few.first_rows(3), settings);
  const std::vector<int> labels =
      em::label(alone, twice.on(alone), expected.mixture).gather({0, 16});
  on_each(path_setups(), [&](Runtime& runtime) {
    const em::Fit found = em::fit_from(runtime, few.on(runtime), few.first_rows(3), settings);
    CHECK(greatest_gap(found.mixture.weights, expected.mixture.weights) < 1e-10);
    CHECK(greatest_gap(found.mixture.means, expected.mixture.means) < 1e-10);
    CHECK(greatest_gap(found.mixture.covariances, expected.mixture.covariances) < 1e-10);
    CHECK(std::abs(2 * found.log_likelihood - expected.log_likelihood) < 1e-7);
    CHECK(em::label(runtime, few.on(runtime), found.mixture).gather() == labels);
  });
}

TEST_CASE("a GPU's iterations are the textbook's for every shape" * doctest::test_suite("gpu") *
          doctest::skip()) {
  require_gpu();
  on_each(device_alone(), [](Runtime& runtime) {
    check_iterations<float>(runtime, 20'001, 8, 16, Covariance::full);
    check_iterations<float>(runtime, 1000, 1, 1, Covariance::full);
    check_iterations<double>(runtime, 300, 75, 9, Covariance::full);
    check_iterations<double>(runtime, 2000, 5, 40, Covariance::diagonal);
    check_iterations<float>(runtime, 300, 150, 17, Covariance::diagonal);
  });
}

TEST_CASE("the CPU's iterations are the textbook's for any shape and instruction set") {
  Runtime runtime({.device = Path::cpu});
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    CHECK(rc::check([&](unsigned seed, bool full) {
      const Index rows = *rc::gen::inRange(20, 400);
      const Index width = *rc::gen::inRange(1, 12);
      const int components = *rc::gen::inRange(1, 6);
      const Covariance covariance = full ? Covariance::full : Covariance::diagonal;
      check_iterations<float>(runtime, rows, width, components, covariance, seed);
      check_iterations<double>(runtime, rows, width, components, covariance, seed);
    }));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("floats far from the origin and from each other have the closed form's fit") {
  // Two components of variance 1/4, whose densities at each other are far below any float.
  const Points<float> points{{1e6F, 1e6F + 1, 2e6F, 2e6F + 1}, 1};
  Runtime runtime({.device = Path::cpu});
  const em::Fit found = em::fit_from<float>(runtime, points.on(runtime), {1e6F, 2e6F},
                                            {.components = 2, .regularization = 0});
  CHECK(greatest_gap(found.mixture.means, Values{1e6 + 0.5, 2e6 + 0.5}) < 1e-6);
  CHECK(greatest_gap(found.mixture.covariances, Values{0.25, 0.25}) < 1e-6);
  CHECK(found.log_likelihood ==
        Approx(4 * (std::log(0.5) - std::log(std::numbers::pi / 2) / 2 - 0.5)).epsilon(1e-6));
}

TEST_CASE("the likelihood never falls, and restarts keep the best run") {
  const Points<double> points = uniform_points<double>(2000, 2, 3);
  Runtime runtime({.device = Path::cpu});
  std::vector<Values> runs(4);
  const auto record = [&](const em::Progress& progress) {
    if (progress.stage == em::Progress::Stage::iterating)
      runs[progress.restart].push_back(progress.log_likelihood);
  };
  const em::Fit found =
      em::fit(runtime, points.on(runtime), {.components = 7, .restarts = 4, .on_progress = record});
  Values ends;
  for (const Values& run : runs) {
    REQUIRE(run.size() > 1);
    CHECK(std::ranges::is_sorted(run));
    ends.push_back(run.back());
  }
  CHECK(std::ranges::min(ends) < std::ranges::max(ends));
  CHECK(found.log_likelihood == std::ranges::max(ends));
}

TEST_CASE("repeated points need regularization, and spare components stay finite") {
  const Points<double> points{{0, 0, 1, 1}, 1};
  Runtime runtime({.device = Path::cpu});
  const em::Fit found = em::fit(runtime, points.on(runtime), {.components = 3});
  CHECK(found.log_likelihood ==
        Approx(4 * (std::log(0.5) - std::log(2e-6 * std::numbers::pi) / 2)));
  CHECK(std::ranges::min(found.mixture.weights) < 1e-12);
  check_throws<InputError>(
      [&] { em::fit(runtime, points.on(runtime), {.components = 2, .regularization = 0}); },
      {"component 0 is singular", "`regularization`"});
}

TEST_CASE("shapes that EM cannot take are refused by cause") {
  check_throws<InputError>([] { em::check_shape(2, 1, {.components = 3}); },
                           {"2 rows", "`components`"});
  check_throws<InputError>([] { em::check_shape(99, 1000, {.components = 17}); },
                           {"`covariance=diag`"});
}

}  // namespace
}  // namespace scfree::test
