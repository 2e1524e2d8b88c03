#include "solvers/em/expect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <optional>

#include <scfree/error.hpp>
#include <scfree/reduce.hpp>

#include "em_kernels.hpp"
#include "solvers/algebra/elementary.hpp"
#include "solvers/algebra/symmetric.hpp"
#include "solvers/em/expect_cpu.hpp"
#include "solvers/em/expect_wide.hpp"
#include "solvers/em/fixed_case.hpp"
#include "solvers/em/frame.hpp"
#include "solvers/kmeans/range_errors.hpp"

namespace scfree::em {
namespace {

template <class T>
auto expect_function(Shape shape, bool reproducible, bool framed) {
  // With these a full group's local memory stays within 32 KB.
  const Index held = std::min<Index>(shape.components, sizeof(T) == 4 ? 16 : 7);
  constexpr Index held_padding = 2;
  const Index tiles = shape.padded() / shape.tile();
  const Index pairs = shape.full ? tuned::triangle(tiles) : tiles;
  Index jobs = held * pairs;
  Order order;
  if (reproducible) {
    // So that the CPU's lanes can be slices.
    jobs = static_cast<Index>(
        std::bit_ceil(std::min<std::size_t>(jobs, tuned::group_size / max_lanes)));
    const bool one_batch = held == shape.components && held * pairs <= jobs;
    order = {one_batch ? 2048 : tuned::group_size, tuned::group_size / jobs};
  }
  const auto jobs_in = [jobs](Index group) {
    return fmt::format("#define JOBS {}\n", std::min(jobs, group));
  };
  const int registers = framed ? 128 : 80;
  return BlockFunction<In<T>, Table<T>, Table<float>, int, int, Out<int>, Sum<T>, Sum<T>>{
      .name = "expect",
      .parameters = "points, model, frame, in_frame, hard, labels, moments, log_likelihood",
      .cpu =
          [shape, order](Range rows, Rows<const T> points, Rows<const T> model,
                         Rows<const float> /*frame*/, int /*in_frame*/, auto... rest) {
            expect_on_cpu(CpuTask<T>{shape, order, rows, points, model, rest...});
          },
      .opencl = fmt::format(
          "#define FULL {:d}\n#define TILE {}\n#define PAIRS {}\n#define HELD {}\n"
          "#define HELD_STRIDE (SCFREE_GROUP_SIZE + {})\n{}#define PEAK_AT {}\n#define SUMS_AT {}\n"
          "#define NEGLIGIBLE {}\n#define GRAIN {}\n#define FRAMED {:d}\n{}{}{}{}{}{}",
          shape.full, shape.tile(), pairs, held, held_padding, tuned::by_group_size(jobs_in),
          shape.peak_at(), shape.sums_at(), negligible, order.grain, framed, kernels::prelude,
          kernels::slices, kernels::shape, kernels::matrix_units, kernels::on_matrix_units,
          kernels::expect),
      .group_size = tuned::group_size,
      .scratch_bytes = (held * held_padding + tuned::slice_padding) * Index{sizeof(T)},
      .most_scratch_bytes = framed ? matrix_scratch_bytes : 0,
      .registers = sizeof(T) == 4 ? registers : 0,
      .reproducible_grain = order.grain,
      .overwrites_outputs = true,
      // The order of the sums depends on the group's size.
      .least_group_size = reproducible ? 0 : tuned::least_group_size,
      .scratch_bytes_an_item = (held + tuned::slice_values_an_item) * Index{sizeof(T)},
      .fixed_case = &fixed_case<T>(),
  };
}

template <class T>
[[noreturn]] void throw_singular(Index component) {
  throw InputError(fmt::format(
      "the covariance of component {} is singular, as with repeated points or dependent columns; "
      "raise `regularization`, lower `components`, or set `standardize`{}",
      component, sizeof(T) == 4 ? " or `precision=f64`" : ""));
}

/// The rows that shape.hpp describes.
template <class T>
std::vector<T> model_of(const Mixture& mixture, Shape shape) {
  const Index width = shape.width;
  const Index side = shape.full ? width : 1;  // A diagonal is `width` matrices of one value.
  const std::span covariances(mixture.covariances);
  std::vector<T> model(shape.components * shape.model_columns());
  for (Index c = 0; c < shape.components; ++c) {
    const std::span row = std::span(model).subspan(c * shape.model_columns());
    std::copy_n(&mixture.means[c * width], width, row.begin());
    double peak = algebra::logarithm(mixture.weights[c]) -
                  static_cast<double>(width) / 2 * algebra::logarithm(2 * std::numbers::pi);
    for (Index first = 0; first < width; first += side) {
      const std::optional<std::vector<double>> factor = algebra::factor_of_inverse(
          covariances.subspan((c * width + first) * side, side * side), side);
      if (!factor) throw_singular<T>(c);
      for (Index i = 0; i < side; ++i) {
        std::copy_n(&(*factor)[i * side], side,
                    &row[shape.factor_at() + first + i * shape.padded()]);
        peak += algebra::logarithm((*factor)[i * side + i]);
      }
    }
    row[shape.peak_at()] = static_cast<T>(peak);
  }
  return model;
}

/// A pass that gives labels sums nothing.
template <class T>
Expectation run_pass(Runtime& runtime, const Array<T>& points, const Mixture& mixture, bool hard,
                     Array<int>* labels = nullptr) {
  const Shape shape{mixture.components(), mixture.width(), mixture.covariance == Covariance::full};
  std::vector<T> model = model_of<T>(mixture, shape);
  // Equal peaks decide nothing, and would only swallow small distances.
  for (Index c = 0; hard && c < shape.components; ++c)
    model[c * shape.model_columns() + shape.peak_at()] = 0;
  const bool framed = std::is_same_v<T, float> && labels == nullptr && !runtime.reproducible() &&
                      suits_matrix_units(shape);
  const auto function = expect_function<T>(shape, runtime.reproducible(), framed);
  const auto try_pass = [&](std::vector<float> frame, bool in_frame) -> std::optional<Expectation> {
    Expectation expected{shape, {}, std::vector<double>(shape.components * shape.totals())};
    for (const double mean : mixture.means) expected.origins.push_back(static_cast<T>(mean));
    Array<int> no_labels(runtime, points.rows(), 0);
    Array<int>& written = labels != nullptr ? *labels : no_labels;
    const Array<T> table = Array<T>::view(runtime, model, shape.model_columns());
    if (is_few_and_wide(shape, points.rows())) {
      expect_wide(runtime, points, table, hard, written, expected);
    } else {
      reduce(runtime, function, points.rows(), points, table,
             Array<float>::view(runtime, frame, frame_columns), in_frame, hard, written,
             expected.totals, expected.log_likelihood);
    }
    const auto finite = [](double total) { return std::isfinite(total); };
    if (!finite(expected.log_likelihood) || !std::ranges::all_of(expected.totals, finite))
      return std::nullopt;
    return expected;
  };

  std::optional<Expectation> expected;
  if constexpr (std::is_same_v<T, float>) {
    // An outlier can be beyond the range of halves, and yet within that of floats. It then widens
    // its component, so that later passes have no frame.
    if (const auto frame = framed && !hard ? frame_for(shape, model) : std::nullopt)
      expected = try_pass(*frame, true);
  }
  if (!expected) expected = try_pass(std::vector<float>(frame_values), false);
  if (!expected) kmeans::throw_overflow<T>();
  return *std::move(expected);
}

}  // namespace

template <class T>
Expectation expect(Runtime& runtime, const Array<T>& points, const Mixture& mixture) {
  return run_pass(runtime, points, mixture, false);
}

/// The nearest centre is the most probable of equal, round components.
template <class T>
Expectation expect_clusters(Runtime& runtime, const Array<T>& points, std::span<const T> centres,
                            Covariance covariance) {
  const Index width = points.columns();
  const Index side = covariance == Covariance::full ? width : 1;
  Mixture round{covariance,
                std::vector(centres.size() / width, 1.0),
                {centres.begin(), centres.end()},
                std::vector(centres.size() * side, 0.0)};
  for (Index i = 0; i < std::ssize(centres); ++i) round.covariances[i * side + i % side] = 1;
  return run_pass(runtime, points, round, true);
}

template <class T>
Array<int> label(Runtime& runtime, const Array<T>& points, const Mixture& mixture) {
  Array<int> labels = Array<int>::spread(runtime, points.rows());
  run_pass(runtime, points, mixture, false, &labels);
  return labels;
}

template Expectation expect(Runtime&, const Array<float>&, const Mixture&);
template Expectation expect(Runtime&, const Array<double>&, const Mixture&);
template Expectation expect_clusters(Runtime&, const Array<float>&, std::span<const float>,
                                     Covariance);
template Expectation expect_clusters(Runtime&, const Array<double>&, std::span<const double>,
                                     Covariance);
template Array<int> label(Runtime&, const Array<float>&, const Mixture&);
template Array<int> label(Runtime&, const Array<double>&, const Mixture&);

}  // namespace scfree::em
