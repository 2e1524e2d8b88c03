// The pass that a GPU with matrix units makes, and the frame that it needs.
#include <doctest/doctest.h>

#include "reference.hpp"
#include "setups.hpp"
#include "solvers/em/expect.hpp"
#include "solvers/em/frame.hpp"

namespace scfree::test {
namespace {

struct Blobs {
  Index rows = 0;
  Index width = 8;
  int count = 16;
  float spacing = 2;  ///< Between neighbours in a column, in deviations.
  float origin = 0;
  float unit = 1;  ///< A deviation in the first column; each next one has three times as much.

  float unit_of(Index column) const { return unit * std::pow(3.0F, static_cast<float>(column)); }

  /// Tilted, and one after the other, so that the first rows are good centres.
  Points<float> points() const {
    std::mt19937 random(rows);
    std::normal_distribution<float> normal;
    Points<float> made{{}, width};
    for (Index row = 0; row < rows; ++row) {
      const Index blob = row % count;
      float noise = 0;
      for (Index j = 0; j < width; ++j) {
        noise = (blob % 2 == 0 ? noise : -noise) / 2 + normal(random);
        const auto place = static_cast<float>((blob >> (j + 4 - width % 4) % 4) & 1);
        made.values.push_back((origin + place * spacing + noise) * unit_of(j));
      }
    }
    return made;
  }
};

Index rows_done(const Runtime& runtime) {
  const Report report = runtime.report();
  return report.workers.front().elements + on_devices(report, &WorkerReport::elements);
}

/// Compares three iterations, in units of each column's deviation.
void check_fit(Runtime& runtime, const Blobs& blobs, double tolerance = 2e-5) {
  INFO(blobs.rows, " rows, ", blobs.width, " columns, ", blobs.count, " blobs ", blobs.spacing,
       " apart");
  const Points<float> points = blobs.points();
  const std::vector<float> centres = points.first_rows(blobs.count);
  const em::Settings settings{.components = blobs.count,
                              .regularization = 1e-3 * blobs.unit * blobs.unit,
                              .tolerance = 0,
                              .max_iterations = 3};
  const Index before = rows_done(runtime);
  const em::Fit found = em::fit_from(runtime, points.on(runtime), centres, settings);
  // A pass that the matrix units spoilt would have been repeated without them.
  CHECK(rows_done(runtime) - before == (found.iterations + 2) * blobs.rows);
  ReferenceEm<float> expected(points, centres, settings);
  for (int i = 0; i < found.iterations; ++i) expected.iterate();

  const auto in_units = [&](em::Mixture mixture) {
    for (Index i = 0; i < std::ssize(mixture.means); ++i)
      mixture.means[i] /= blobs.unit_of(i % blobs.width);
    for (Index i = 0; i < std::ssize(mixture.covariances); ++i) {
      mixture.covariances[i] /= blobs.unit_of(i % blobs.width);
      mixture.covariances[i] /= blobs.unit_of(i / blobs.width % blobs.width);
    }
    return mixture;
  };
  const em::Mixture ours = in_units(found.mixture);
  const em::Mixture theirs = in_units(expected.mixture);
  CHECK(greatest_gap(ours.weights, theirs.weights) < tolerance);
  CHECK(greatest_gap(ours.means, theirs.means) < tolerance);
  CHECK(greatest_gap(ours.covariances, theirs.covariances) < tolerance);
  CHECK(std::abs(found.log_likelihood - expected.log_likelihood) < tolerance * blobs.rows);
}

TEST_CASE("a GPU's fit is the textbook's in every frame" * doctest::test_suite("gpu") *
          doctest::skip()) {
  require_gpu();
  on_each(transport_setups(), [](Runtime& runtime) { check_fit(runtime, {.rows = 20'003}); });
  on_each(device_alone(), [](Runtime& runtime) {
    check_fit(runtime, {.rows = 5001, .width = 5, .count = 11});
    check_fit(runtime, {.rows = 5002, .width = 7, .count = 7});
    check_fit(runtime, {.rows = 5003, .unit = 1e-9F});
    check_fit(runtime, {.rows = 5004, .spacing = 100});
    check_fit(runtime, {.rows = 5005, .spacing = 1e4F});
    // Floats round the means by a thousandth of a deviation here.
    check_fit(runtime, {.rows = 5006, .origin = 1e4F, .unit = 1e6F}, 1e-2);
  });
  on_each(device_alone({Feature::f64}),
          [](Runtime& runtime) { check_fit(runtime, {.rows = 5007}); });
}

TEST_CASE("an outlier that halves cannot hold has its likelihood" * doctest::test_suite("gpu") *
          doctest::skip()) {
  require_gpu();
  // Sixteen equal components are one standard normal.
  em::Mixture mixture{em::Covariance::full, std::vector(16, 1.0 / 16), std::vector(16 * 8, 0.0),
                      std::vector(16 * 64, 0.0)};
  for (int i = 0; i < 16 * 8; ++i) mixture.covariances[i * 8 + i % 8] = 1;
  on_each(device_alone(), [&](Runtime& runtime) {
    for (const double far : {1e5, 1e7}) {
      Points<float> points{std::vector<float>(8000), 8};
      points.values[4321] = static_cast<float>(far);
      CHECK(em::expect(runtime, points.on(runtime), mixture).log_likelihood ==
            doctest::Approx(-4000 * std::log(2 * std::numbers::pi) - far * far / 2));
    }
  });
}

TEST_CASE("a frame is made only for components of like place and spread") {
  // Two components in one column, of deviations 1 and 1/4.
  const em::Shape shape{.components = 2, .width = 1};
  const auto model = [](float second_mean, float second_factor = 4) {
    return std::vector<float>{1000, 1, 0, 0, second_mean, second_factor, 0, 0};
  };
  const std::vector<float> frame = em::frame_for(shape, model(1100)).value_or(std::vector<float>());
  REQUIRE(frame.size() == em::frame_values);
  CHECK(1050 * frame[0] + frame[em::frame_columns] == 0);
  CHECK(frame[0] == 0.25F);
  CHECK(frame[2 * em::frame_columns] == 4);
  CHECK(std::ranges::count(frame, 0) == em::frame_values - 3);
  CHECK(!em::frame_for(shape, model(1200)));
  CHECK(em::frame_for(shape, model(1000, 200)));
  CHECK(!em::frame_for(shape, model(1000, 300)));
}

}  // namespace
}  // namespace scfree::test
