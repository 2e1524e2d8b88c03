// The tuned kernels against the reference, in each of their shapes.
#include <doctest/doctest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include "reference.hpp"
#include "setups.hpp"
#include "solvers/kmeans/assign.hpp"
#include "solvers/kmeans/shortlists.hpp"

namespace scfree::test {
namespace {

using doctest::Approx;

template <class T>
void check_pass(Runtime& runtime, const Points<T>& points, const std::vector<T>& centres) {
  Array<int> labels(runtime, points.rows());
  Array<T> distances(runtime, points.rows());
  const kmeans::Assignment found =
      kmeans::assign<T>(runtime, points.on(runtime), centres, {&labels, &distances});

  const ReferenceStep expected = reference_step(points, centres);
  const double tolerance = std::is_same_v<T, float> ? 1e-6 : 1e-12;
  CHECK(std::ranges::equal(labels.read(), reference_labels(points, centres)));
  REQUIRE(found.sizes == expected.sizes);
  CHECK(found.sse == Approx(expected.sse).epsilon(tolerance).scale(0));
  double sse = 0;
  for (const T distance : distances.read()) sse += distance;
  CHECK(sse == Approx(expected.sse).epsilon(tolerance).scale(0));
  for (Index i = 0; i < std::ssize(centres); ++i) {
    const auto size = static_cast<double>(found.sizes[i / points.width]);
    if (size == 0) continue;
    REQUIRE(centres[i] + found.offsets[i] / size == Approx(expected.means[i]).epsilon(tolerance));
  }
}

template <class T>
void check_uniform(Runtime& runtime, Index rows, Index width, Index clusters, unsigned seed = 1) {
  INFO(rows, " rows, ", width, " columns, ", clusters, " clusters");
  check_pass(runtime, uniform_points<T>(rows, width, seed),
             uniform_points<T>(clusters, width, seed + 1).values);
}

/// Points for which a score from a product would pick the wrong centre.
void check_hard_points(Runtime& runtime, Index clusters, Index width = 3, Index rows = 3000) {
  const auto check = [&](const auto& change) {
    Points<float> points = uniform_points<float>(rows, width, 5);
    for (Index i = 0; i < std::ssize(points.values); ++i) {
      points.values[i] = change(points.values[i], i / width);
    }
    check_pass(runtime, points, points.first_rows(clusters));
  };
  check([](float x, Index /*row*/) { return std::floor(4 * x); });                   // Ties.
  check([](float x, Index /*row*/) { return x + 1e5F; });                            // An offset.
  check([](float x, Index row) { return x + static_cast<float>(row % 3) * 1e4F; });  // Islands.
  check([](float x, Index row) { return row == 7 ? 1e17F : x; });                    // An outlier.
  check([](float x, Index /*row*/) { return x * 1e-15F; });
}

TEST_CASE("screening gives the reference's labels, also where products cancel") {
  on_each(path_setups(), [](Runtime& runtime) {
    check_uniform<float>(runtime, 20'001, 3, 125);
    check_hard_points(runtime, 125);
  });
}

TEST_CASE("a few very wide points get the reference's labels") {
  on_each(path_setups(), [](Runtime& runtime) { check_uniform<double>(runtime, 31, 1500, 5); });
}

/// Uniform points, on which `change` acts once the centres have been taken from them.
template <class T>
void check_listed(Runtime& runtime, Index width, Index clusters, const auto& change) {
  INFO(width, " columns, ", clusters, " clusters");
  Points<T> points = uniform_points<T>(2048 * clusters + 37, width, 7);
  std::vector<T> centres = points.first_rows(clusters);
  change(points.values, centres);
  REQUIRE(kmeans::make_shortlists<T>(runtime, centres, width, points.rows()));
  check_pass(runtime, points, centres);
}

void check_hard_lists(Runtime& runtime) {
  using Values = std::vector<float>;
  // Ties, on a lattice.
  check_listed<float>(runtime, 3, 64, [](Values& points, Values& centres) {
    for (float& x : points) x = std::floor(16 * x);
    for (float& x : centres) x = 2 * std::floor(8 * x);
  });
  // Points outside the grid, and a hollow whose cells are near too many centres.
  check_listed<float>(runtime, 3, 64, [](Values& points, Values& centres) {
    for (float& x : points) x = 4 * x - 2;
    for (float* c = centres.data(); c < centres.data() + centres.size(); c += 3) {
      const float length = std::hypot(c[0] - 0.5F, c[1] - 0.5F, c[2] - 0.5F);
      for (int j = 0; j < 3; ++j) c[j] = (c[j] - 0.5F) / length;
    }
  });
}

TEST_CASE("shortlists give the reference's labels") {
  on_each(path_setups(), check_hard_lists);
  const auto offset = [](auto& points, auto& centres) {
    for (auto& x : points) x += 1000;
    for (auto& x : centres) x += 1000;
  };
  Runtime cpu({.device = Path::cpu});
  check_listed<float>(cpu, 1, 64, offset);
  check_listed<double>(cpu, 2, 65, offset);
}

TEST_CASE("there are no shortlists where an outlier puts the other centres in one cell") {
  Runtime cpu({.device = Path::cpu});
  std::vector<float> centres = uniform_points<float>(100, 3, 1).values;
  CHECK(kmeans::make_shortlists<float>(cpu, centres, 3, 1'000'000));
  centres[0] = -9999;
  CHECK_FALSE(kmeans::make_shortlists<float>(cpu, centres, 3, 1'000'000));
}

TEST_CASE("a GPU's shortlists handle every shape" * doctest::test_suite("gpu") * doctest::skip()) {
  require_gpu();
  on_each(device_alone(), [](Runtime& runtime) {
    const auto keep = [](const auto&... /*values*/) {};
    check_listed<float>(runtime, 1, 100, keep);
    check_listed<double>(runtime, 2, 65, keep);
    check_listed<float>(runtime, 3, 300, keep);
  });
}

TEST_CASE("a cell's list has the nearest centre of every point in it") {
  Runtime runtime({.device = Path::cpu});
  Index listed = 0;
  CHECK(rc::check([&](unsigned seed) {
    const Index width = *rc::gen::inRange(1, 4);
    const Index clusters = *rc::gen::inRange(64, 700);
    const float flatness = *rc::gen::element(1.0F, 0.1F, 0.0F);
    Points<float> points = uniform_points<float>(clusters + 60, width, seed);
    for (Index row = 0; row < points.rows() && width > 1; ++row)
      points.values[row * width] *= flatness;
    const std::vector<float> centres = points.first_rows(clusters);
    points.values.erase(points.values.begin(), points.values.begin() + std::ssize(centres));
    const auto made = kmeans::make_shortlists<float>(runtime, centres, width, Index{1} << 40);
    RC_PRE(made.has_value());

    const kmeans::ListFormat format(clusters);
    const std::span frame = made->frame.read();
    const std::vector<int> nearest = reference_labels(points, centres);
    for (Index row = 0; row < points.rows(); ++row) {
      Index cell = 0;
      bool inside = true;
      for (Index j = 0; j < width; ++j) {
        const float place = (points.values[row * width + j] - frame[j]) * frame[width + j];
        inside = inside && place >= 0 && place < frame[2 * width + j];
        cell = cell * static_cast<Index>(frame[2 * width + j]) + static_cast<Index>(place);
      }
      if (!inside || made->lists.read()[cell] == kmeans::ListFormat::crowded) continue;
      std::vector<Index> list;
      for (Index i = 0; i < Index{format.words} * format.labels_a_word; ++i) {
        const Index word = i / format.labels_a_word;
        const Index label =
            format.label(made->lists.read({word, word + 1})[cell], i % format.labels_a_word);
        if (i == 0 || label > 0) list.push_back(label);
      }
      RC_ASSERT(std::ranges::count(list, nearest[row]) == 1);
      ++listed;
    }
  }));
  CHECK(listed > 1000);
}

TEST_CASE("a device's other tiles give the reference's answers") {
  on_each(device_alone(), [](Runtime& runtime) {
    check_uniform<double>(runtime, 1500, 5, 3000);  // Screened, with totals in global memory.
    check_uniform<float>(runtime, 1001, 16, 7);
  });
}

TEST_CASE("the product gives the reference's labels for wide points, also where it cancels") {
  on_each(path_setups(), [](Runtime& runtime) {
    check_uniform<float>(runtime, 3001, 70, 150);
    check_hard_points(runtime, 150, 70, 600);
  });
}

TEST_CASE("the product handles a thousand columns, thousands of centres, and few") {
  std::vector<Setup> setups = device_alone({Feature::ptx});
  setups.push_back(cpu_setups().front());
  on_each(setups, [](Runtime& runtime) { check_uniform<double>(runtime, 300, 1000, 3); });
  Runtime cpu({.device = Path::cpu});
  check_uniform<float>(cpu, 50, 1000, 2100);
}

TEST_CASE("a GPU's product handles every shape" * doctest::test_suite("gpu") * doctest::skip()) {
  require_gpu();
  for (const std::vector<Feature>& disabled : {std::vector<Feature>{}, modest_gpu}) {
    on_each(device_alone(disabled), [](Runtime& runtime) {
      check_uniform<float>(runtime, 140, 1000, 2100);
      check_uniform<float>(runtime, 5001, 17, 1);
      check_hard_points(runtime, 256, 64);
    });
  }
}

TEST_CASE("the CPU gives the reference's answers for any shape") {
  Runtime runtime({.device = Path::cpu});
  CHECK(rc::check([&](unsigned seed) {
    const Index rows = *rc::gen::inRange(1, 300);
    const Index width = *rc::gen::inRange(1, 40);
    const Index clusters = *rc::gen::inRange(1, 140);
    check_uniform<float>(runtime, rows, width, clusters, seed);
    check_uniform<double>(runtime, rows, width, clusters, seed);
  }));
}

TEST_CASE("each of the processor's instruction sets gives the reference's answers") {
  Runtime runtime({.device = Path::cpu});
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (Index width = 1; width <= 16; ++width) {
      check_uniform<float>(runtime, 20'001, width, 17);
      check_uniform<double>(runtime, 20'001, width, 6);
    }
    check_uniform<float>(runtime, 1001, 37, 70);
    check_hard_lists(runtime);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("the fingerprint is the same on every worker, and changes if two points trade labels") {
  Points<float> points = uniform_points<float>(5000, 3, 3);
  const std::vector<float> centres = points.first_rows(125);
  const auto fingerprint = [&](Runtime& runtime) {
    Array<int> labels(runtime, points.rows());
    Array<float> distances(runtime, points.rows());
    return kmeans::assign<float>(runtime, points.on(runtime), centres, {&labels, &distances})
        .fingerprint;
  };
  Runtime cpu({.device = Path::cpu});
  const std::uint64_t expected = fingerprint(cpu);
  on_each(path_setups(), [&](Runtime& runtime) { CHECK(fingerprint(runtime) == expected); });
  std::swap_ranges(&points.values[0], &points.values[3], &points.values[3]);
  CHECK(fingerprint(cpu) != expected);
}

}  // namespace
}  // namespace scfree::test
