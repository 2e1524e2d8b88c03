#include "solvers/em/em.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include <scfree/error.hpp>

#include "solvers/algebra/elementary.hpp"
#include "solvers/em/expect.hpp"
#include "solvers/kmeans/kmeans.hpp"

namespace scfree::em {
namespace {

/// Every CPU thread holds this many sums at most.
constexpr Index max_parameters = Index{1} << 24;

Mixture maximize(const Expectation& expected, Covariance kind,
                 std::span<const double> regularization) {
  const Shape shape = expected.shape;
  const Index width = shape.width;
  // As in scikit-learn, a component without points keeps a trace of weight.
  constexpr double trace = 10 * std::numeric_limits<double>::epsilon();
  Mixture mixture{kind, {}, {}, {}};
  for (Index c = 0; c < shape.components; ++c) {
    const std::span totals = std::span(expected.totals).subspan(c * shape.totals());
    const double weight = totals[shape.weight_at()] + trace;
    const auto move = [&](Index j) { return totals[shape.sums_at() + j] / weight; };
    const auto covariance = [&](Index i, Index j) {
      const double product = totals[shape.full ? std::min(i, j) * width + std::max(i, j) : j];
      const double centred = product / weight - move(i) * move(j);
      return i == j ? std::max(centred, 0.0) + regularization[i] : centred;
    };

    mixture.weights.push_back(weight);
    for (Index i = 0; i < width; ++i) {
      mixture.means.push_back(expected.origins[c * width + i] + move(i));
      const Range row = shape.full ? Range{0, width} : Range{i, i + 1};
      for (Index j = row.begin; j < row.end; ++j) mixture.covariances.push_back(covariance(i, j));
    }
  }
  const double total = std::accumulate(mixture.weights.begin(), mixture.weights.end(), 0.0);
  for (double& weight : mixture.weights) weight /= total;
  return mixture;
}

/// For each column. The first clusters give its variance with no further pass.
std::vector<double> default_regularization(const Expectation& clusters, Covariance kind) {
  constexpr double usual = 1e-6;
  constexpr double largest_share = 1e-5;
  const Index width = clusters.shape.width;
  std::vector<double> amounts(width);
  const Mixture mixture = maximize(clusters, kind, amounts);
  for (Index j = 0; j < width; ++j) {
    double mean = mixture.means[j];
    for (Index c = 0; c < mixture.components(); ++c)
      mean += mixture.weights[c] * (mixture.means[c * width + j] - mixture.means[j]);
    double variance = 0;
    for (Index c = 0; c < mixture.components(); ++c) {
      const double gap = mixture.means[c * width + j] - mean;
      variance += mixture.weights[c] * (mixture.variance(c, j) + gap * gap);
    }
    amounts[j] = variance > 0 ? std::min(usual, largest_share * variance) : usual;
  }
  return amounts;
}

template <class T>
Fit iterate(Runtime& runtime, const Array<T>& points, const std::vector<T>& centres,
            const Settings& settings, int restart) {
  Expectation expected = expect_clusters<T>(runtime, points, centres, settings.covariance);
  const std::vector<double> regularization =
      settings.regularization ? std::vector(points.columns(), *settings.regularization)
                              : default_regularization(expected, settings.covariance);
  Fit fit{maximize(expected, settings.covariance, regularization)};
  expected = expect(runtime, points, fit.mixture);
  double before = -std::numeric_limits<double>::infinity();
  while (!fit.converged && fit.iterations < settings.max_iterations) {
    const double mean = expected.log_likelihood / static_cast<double>(points.rows());
    fit.converged = std::abs(mean - std::exchange(before, mean)) < settings.tolerance;
    fit.mixture = maximize(expected, settings.covariance, regularization);
    expected = expect(runtime, points, fit.mixture);
    settings.on_progress({Progress::Stage::iterating, restart, ++fit.iterations,
                          settings.max_iterations, expected.log_likelihood});
  }
  fit.log_likelihood = expected.log_likelihood;
  return fit;
}

}  // namespace

void check_shape(Index rows, Index columns, const Settings& settings) {
  kmeans::check_cluster_count(settings.components, rows, "components");
  const bool full = settings.covariance == Covariance::full;
  if (columns * (full ? columns : 1) <= max_parameters / settings.components) return;
  throw InputError(fmt::format(
      "the covariances of {} components in {} columns would hold more than {} values; lower "
      "`components`, {}or choose fewer `columns`",
      settings.components, columns, max_parameters, full ? "set `covariance=diag`, " : ""));
}

double bic(const Fit& fit, Index rows) {
  const Mixture& mixture = fit.mixture;
  const Index width = mixture.width();
  const Index spreads = mixture.covariance == Covariance::full ? width * (width + 1) / 2 : width;
  const Index parameters = mixture.components() * (1 + width + spreads) - 1;
  return static_cast<double>(parameters) * algebra::logarithm(static_cast<double>(rows)) -
         2 * fit.log_likelihood;
}

template <class T>
Fit fit(Runtime& runtime, const Array<T>& points, const Settings& settings) {
  check_shape(points.rows(), points.columns(), settings);
  Fit best;
  for (int restart = 0; restart < settings.restarts; ++restart) {
    const kmeans::Settings start{
        .clusters = settings.components,
        .seed = settings.seed + restart,
        .on_progress = [&](const kmeans::Progress& progress) {
          settings.on_progress({Progress::Stage::starting, restart, progress.done, progress.limit});
        }};
    const std::vector<T> centres = kmeans::cluster(runtime, points, start).centres;
    Fit found = iterate(runtime, points, centres, settings, restart);
    // Runs that find one mixture differ by rounding, which must not decide whose order is kept.
    const double rounding = 10 * std::numeric_limits<T>::epsilon() + 1e-9;
    const double gain = found.log_likelihood - best.log_likelihood;
    if (restart == 0 || gain > rounding * static_cast<double>(points.rows()))
      best = std::move(found);
  }
  return best;
}

template <class T>
Fit fit_from(Runtime& runtime, const Array<T>& points, const std::vector<T>& centres,
             const Settings& settings) {
  check_shape(points.rows(), points.columns(), settings);
  return iterate(runtime, points, centres, settings, 0);
}

template Fit fit(Runtime&, const Array<float>&, const Settings&);
template Fit fit(Runtime&, const Array<double>&, const Settings&);
template Fit fit_from(Runtime&, const Array<float>&, const std::vector<float>&, const Settings&);
template Fit fit_from(Runtime&, const Array<double>&, const std::vector<double>&, const Settings&);

}  // namespace scfree::em
