// PCA against published values, closed forms, and a two-pass covariance in long doubles.
#include <doctest/doctest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include "apps/points.hpp"
#include "setups.hpp"
#include "solvers/pca/moments.hpp"
#include "solvers/pca/pca.hpp"

namespace scfree::test {
namespace {

using doctest::Approx;
using Values = std::vector<double>;

template <class T>
pca::Moments reference_moments(const Points<T>& points) {
  const Index width = points.width;
  const auto value = [&](Index row, Index j) -> long double {
    return points.values[row * width + j];
  };
  std::vector<long double> mean(width);
  for (Index i = 0; i < std::ssize(points.values); ++i) mean[i % width] += points.values[i];
  for (long double& sum : mean) sum /= points.rows();
  pca::Moments moments{{mean.begin(), mean.end()}, {}};
  for (Index n = 0; n < width * width; ++n) {
    long double sum = 0;
    for (Index row = 0; row < points.rows(); ++row)
      sum += (value(row, n / width) - mean[n / width]) * (value(row, n % width) - mean[n % width]);
    moments.covariance.push_back(static_cast<double>(sum / (points.rows() - 1)));
  }
  return moments;
}

/// Correlated columns, each with a spread near 1 and its own distance from the origin.
template <class T>
Points<T> correlated_points(Index rows, Index width, unsigned seed = 1) {
  Points<T> points = uniform_points<T>(rows, width, seed);
  for (Index i = 0; i < rows * width; ++i)
    points.values[i] += points.values[i - i % width] + static_cast<T>(i % width % 5 * 1000);
  return points;
}

template <class T>
void check_moments(Runtime& runtime, Index rows, Index width, unsigned seed = 1) {
  INFO(rows, " rows, ", width, " columns");
  const Points<T> points = correlated_points<T>(rows, width, seed);
  const pca::Moments found = pca::measure_moments(runtime, points.on(runtime));
  const pca::Moments expected = reference_moments(points);
  const double tolerance = std::is_same_v<T, float> ? 2e-6 : 1e-11;
  CHECK(greatest_gap(found.mean, expected.mean) < tolerance);
  CHECK(greatest_gap(found.covariance, expected.covariance) < tolerance);
}

template <class T>
pca::Analysis analyse(Runtime& runtime, const Points<T>& points, pca::Settings settings = {}) {
  return pca::analyse(runtime, points.on(runtime), settings);
}

TEST_CASE("iris has the published eigenvalues on every path" * doctest::skip(lacks_public_data())) {
  const Values published{4.22824171, 0.24267075, 0.0782095, 0.02383509};
  on_each(all_setups(Needs::f64), [&](Runtime& runtime) {
    const pca::Analysis found = analyse(runtime, public_points<double>("tables/iris.csv"));
    CHECK(greatest_gap(found.eigenvalues, published) < 1e-8);
  });
  on_each(device_setups("modest", Transport::automatic, modest_gpu), [&](Runtime& runtime) {
    const pca::Analysis found = analyse(runtime, public_points<float>("tables/iris.csv"));
    CHECK(greatest_gap(found.eigenvalues, published) < 1e-5);
  });
}

TEST_CASE("NIST's NumAcc4 has its certified mean and variance" *
          doctest::skip(lacks_public_data())) {
  std::ifstream file(public_data("strd/NumAcc4.dat"));
  for (std::string line; std::getline(file, line) && !line.starts_with("-----");) {
  }
  const Points<double> points{{std::istream_iterator<double>(file), {}}, 1};
  REQUIRE(points.rows() == 1001);
  on_each(path_setups(), [&](Runtime& runtime) {
    const pca::Analysis found = analyse(runtime, points);
    CHECK(found.mean[0] == Approx(10000000.2).epsilon(1e-15));
    CHECK(std::abs(found.eigenvalues[0] - 0.01) < 1e-9);
  });
}

TEST_CASE("floats far from the origin, constant columns and extreme scales lose nothing") {
  on_each(path_setups(), [](Runtime& runtime) {
    const pca::Analysis far = analyse<float>(runtime, {{20001, 20000, 20000, 20001}, 2});
    CHECK(greatest_gap(far.eigenvalues, Values{1, 0}) < 1e-15);
    CHECK(greatest_gap(far.mean, Values{20000.5, 20000.5}) == 0);

    for (const bool standardize : {false, true}) {
      const pca::Analysis found =
          analyse<float>(runtime, {{1, 5, 2, 5, 3, 5}, 2}, {.standardize = standardize});
      CHECK(found.eigenvalues == Values{1, 0});
      CHECK(found.explained_ratio == Values{1, 0});
      CHECK(found.components == Values{1, 0, 0, 1});
    }

    const pca::Analysis extreme = analyse<float>(runtime, {{1e30F, 0, -1e30F, 0, 0, 3e-30F}, 2});
    CHECK(extreme.eigenvalues[0] == Approx(1e60).epsilon(1e-6));
    const pca::Analysis scaled =
        analyse<float>(runtime, {{1e30F, 0, -1e30F, 0, 0, 3e-30F}, 2}, {.standardize = true});
    CHECK(greatest_gap(scaled.eigenvalues, Values{1, 1}) < 1e-6);
    CHECK(analyse<float>(runtime, {{7, 7, 7, 7}, 2}).explained_ratio == Values{0, 0});
  });
}

TEST_CASE("a column whose few large or tiny values the sample misses is measured in full") {
  // In each column 2 rows of 1,000 stand out, by as much either way.
  const auto variance_of = [](Runtime& runtime, float usual, float rare) {
    Points<float> points{std::vector<float>(2000), 2};
    for (Index row = 0; row < 1000; ++row) points.values[2 * row] = row % 2 == 0 ? usual : -usual;
    points.values[2 * 998] = rare;
    points.values[2 * 999] = -rare;
    return analyse(runtime, points).eigenvalues[0];
  };
  on_each(path_setups(), [&](Runtime& runtime) {
    CHECK(variance_of(runtime, 1e-30F, 1) == Approx(2.0 / 999));
    CHECK(variance_of(runtime, 0, 1e30F) == Approx(2e60 / 999));
    CHECK(variance_of(runtime, 0, 1e-25F) == Approx(2e-50 / 999).scale(0));
  });
}

TEST_CASE("sums over 20 million floats do not stall") {
  Points<float> points{std::vector<float>(20'000'000), 2};
  for (Index i = 0; i < std::ssize(points.values); ++i)
    points.values[i] = i / 2 % 2 == 0 ? 0.1F : 2.1F;
  on_each({path_setups().front(), path_setups().back()}, [&](Runtime& runtime) {
    const pca::Analysis found = analyse(runtime, points);
    CHECK(found.mean[1] == Approx(1.1).epsilon(1e-5));
    CHECK(found.eigenvalues[0] == Approx(2).epsilon(1e-5));
  });
}

TEST_CASE("the moments are the reference's with one panel of columns, and with many") {
  on_each(path_setups(), [](Runtime& runtime) { check_moments<float>(runtime, 5003, 61); });
  on_each({device_alone().front(), cpu_setups().front()},
          [](Runtime& runtime) { check_moments<double>(runtime, 300, 1000); });
}

TEST_CASE("a GPU's moments are the reference's for every shape of tile" *
          doctest::test_suite("gpu") * doctest::skip()) {
  require_gpu();
  on_each(device_alone(), [](Runtime& runtime) {
    for (const Index width : {5, 16, 64, 128, 129}) check_moments<float>(runtime, 20'011, width);
    check_moments<double>(runtime, 20'011, 24);
  });
}

TEST_CASE("the CPU's moments are the reference's for any shape and instruction set") {
  Runtime runtime({.device = Path::cpu});
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    CHECK(rc::check([&](unsigned seed) {
      const Index rows = *rc::gen::inRange(2, 400);
      const Index width = *rc::gen::inRange(1, 70);
      check_moments<float>(runtime, rows, width, seed);
      check_moments<double>(runtime, rows, width, seed);
    }));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("scores are centred and uncorrelated, and have the eigenvalues as variances") {
  const Points<float> points = correlated_points<float>(4000, 61);
  on_each(path_setups(), [&](Runtime& runtime) {
    const Array<float> array = points.on(runtime);
    const pca::Analysis found =
        pca::analyse(runtime, array, {.components = 2, .standardize = true});
    const Array<float> scores = pca::project(runtime, array, found);
    const pca::Moments moments = reference_moments<float>({scores.gather(), 2});
    CHECK(greatest_gap(moments.mean, Values{0, 0}) < 1e-5);
    CHECK(greatest_gap(moments.covariance,
                       Values{found.eigenvalues[0], 0, 0, found.eigenvalues[1]}) < 1e-4);
    CHECK(found.explained_ratio[0] == Approx(found.eigenvalues[0] / 61));
    CHECK(found.components[0] > 0);
  });
}

TEST_CASE("shapes and values that PCA cannot take are refused by cause") {
  check_throws<InputError>([] { pca::check_shape(1, 3, {}); }, {"at least 2 rows"});
  check_throws<InputError>([] { pca::check_shape(9, 3, {.components = 4}); }, {"`components`"});
  check_throws<InputError>([] { pca::check_shape(9, 4097, {}); }, {"4097 columns", "4096"});
  Runtime runtime({.device = Path::cpu});
  check_throws<InputError>(
      [&] {
        analyse<double>(runtime, {{0, 1e200, 1, -1e200}, 2});
      },
      {"column 2", "too large"});
  check_throws<InputError>(
      [&] {
        analyse<double>(runtime, {{1e-200, -1e-200}, 1});
      },
      {"column 1", "too small"});
}

}  // namespace
}  // namespace scfree::test
