#include "solvers/pca/pca.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include <scfree/error.hpp>
#include <scfree/reduce.hpp>

#include "solvers/algebra/symmetric.hpp"
#include "solvers/pca/moments.hpp"

namespace scfree::pca {
namespace {

/// Each CPU thread holds the square of this many sums, and the eigenvalues take its cube in time.
constexpr Index max_columns = 4096;

// The mean is given as two values, since one of `real` may be too coarse far from the origin.
SCFREE_LANE_FUNCTION(project_point,
                     (In<real> point, Table<real> mean, Table<real> weights, Out<real> scores), {
                       for (int c = 0; c < rows(weights); ++c) {
                         Real score = 0;
                         for (int j = 0; j < columns(point); ++j) {
                           const Real centred = point[j] - at(mean, 0, j) - at(mean, 1, j);
                           score = fma(centred, at(weights, c, j), score);
                         }
                         scores[c] = score;
                       }
                     });

/// Turns `covariance` into the correlations, and returns the standard deviations, with 1 for 0.
std::vector<double> standardize(std::span<double> covariance, Index width) {
  std::vector<double> deviations(width);
  for (Index j = 0; j < width; ++j) {
    const double variance = covariance[j * width + j];
    deviations[j] = variance > 0 ? std::sqrt(variance) : 1;
  }
  for (Index i = 0; i < width * width; ++i)
    covariance[i] = covariance[i] / deviations[i / width] / deviations[i % width];
  return deviations;
}

/// Of entries that rounding alone tells apart the first decides, so that any workers agree.
void fix_sign(std::span<double> component) {
  const double greatest = std::abs(std::ranges::max(component, {}, [](double x) { return x * x; }));
  const double deciding = *std::ranges::find_if(
      component, [&](double x) { return std::abs(x) >= greatest * (1 - 1e-5); });
  for (double& entry : component) entry = deciding < 0 ? 0 - entry : entry;
}

Index count_kept(std::span<const double> eigenvalues, double total, const Settings& settings) {
  if (settings.share <= 0)
    return settings.components > 0 ? settings.components : std::ssize(eigenvalues);
  Index kept = 1;
  for (double explained = eigenvalues.front();
       kept < std::ssize(eigenvalues) && explained <= settings.share * total; ++kept)
    explained += eigenvalues[kept];
  return kept;
}

}  // namespace

void check_shape(Index rows, Index columns, const Settings& settings) {
  if (rows < 2) throw InputError("a variance needs at least 2 rows, and the table has 1");
  if (columns > max_columns) {
    throw InputError(
        fmt::format("the table has {} columns, and PCA takes up to {}; choose fewer `columns`",
                    columns, max_columns));
  }
  if (settings.components > columns) {
    throw InputError(fmt::format("{} column{} cannot have {} components; lower `components`",
                                 columns, columns == 1 ? "" : "s", settings.components));
  }
}

template <class T>
Analysis analyse(Runtime& runtime, const Array<T>& points, const Settings& settings) {
  const Index width = points.columns();
  check_shape(points.rows(), width, settings);
  auto [mean, covariance] = measure_moments(runtime, points);
  Analysis analysis;
  analysis.mean = std::move(mean);
  analysis.deviations =
      settings.standardize ? standardize(covariance, width) : std::vector(width, 1.0);

  algebra::Spectrum spectrum = algebra::spectrum_of(covariance, width);
  double total = 0;
  for (double& value : spectrum.values) total += value = std::max(0.0, value);
  const Index kept = count_kept(spectrum.values, total, settings);
  spectrum.values.resize(kept);
  spectrum.vectors.resize(kept * width);
  for (Index c = 0; c < kept; ++c) {
    fix_sign(std::span(spectrum.vectors).subspan(c * width, width));
    analysis.explained_ratio.push_back(total > 0 ? spectrum.values[c] / total : 0);
  }
  analysis.eigenvalues = std::move(spectrum.values);
  analysis.components = std::move(spectrum.vectors);
  return analysis;
}

template <class T>
Array<T> project(Runtime& runtime, const Array<T>& points, const Analysis& analysis) {
  const Index width = points.columns();
  std::vector<T> mean(2 * width);
  for (Index j = 0; j < width; ++j) {
    mean[j] = static_cast<T>(analysis.mean[j]);
    mean[width + j] = static_cast<T>(analysis.mean[j] - mean[j]);
  }
  std::vector<T> weights(analysis.components.size());
  for (Index i = 0; i < std::ssize(weights); ++i)
    weights[i] = static_cast<T>(analysis.components[i] / analysis.deviations[i % width]);

  Array<T> scores = Array<T>::spread(runtime, points.rows(), std::ssize(analysis.eigenvalues));
  reduce(runtime, project_point, points.rows(), points, Array<T>::view(runtime, mean, width),
         Array<T>::view(runtime, weights, width), scores);
  return scores;
}

template Analysis analyse(Runtime&, const Array<float>&, const Settings&);
template Analysis analyse(Runtime&, const Array<double>&, const Settings&);
template Array<float> project(Runtime&, const Array<float>&, const Analysis&);
template Array<double> project(Runtime&, const Array<double>&, const Analysis&);

}  // namespace scfree::pca
