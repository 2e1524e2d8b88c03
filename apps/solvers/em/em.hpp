// Gaussian mixtures, by expectation-maximization. `T` is `float` or `double` throughout.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <scfree/array.hpp>

namespace scfree::em {

enum class Covariance { full, diagonal };

struct Progress {
  enum class Stage { starting, iterating };

  Stage stage = Stage::starting;
  int restart = 0;  ///< From 0.
  Index done = 0;   ///< Steps of k-means, or iterations.
  Index limit = 0;
  double log_likelihood = 0;  ///< Of the last iteration.
};

struct Settings {
  int components = 8;
  Covariance covariance = Covariance::full;
  /// Added to each variance. By default 1e-6, or 1e-5 of the column's variance if that is less.
  std::optional<double> regularization{};
  /// Stops once the mean log-likelihood changes by less.
  double tolerance = 1e-3;
  int max_iterations = 300;
  std::uint64_t seed = 0;
  int restarts = 1;
  std::function<void(const Progress&)> on_progress = [](const Progress&) {};
};

struct Mixture {
  Covariance covariance = Covariance::full;
  std::vector<double> weights;
  std::vector<double> means;        ///< Row by row.
  std::vector<double> covariances;  ///< For each component a whole matrix, or its diagonal.

  Index components() const { return std::ssize(weights); }
  Index width() const { return std::ssize(means) / components(); }
  double variance(Index component, Index column) const {
    const Index mean = component * width() + column;
    return covariances[covariance == Covariance::full ? mean * width() + column : mean];
  }
};

struct Fit {
  Mixture mixture;
  double log_likelihood = 0;  ///< Of all the points, under that mixture.
  int iterations = 0;
  bool converged = false;
};

/// Throws `InputError` if `fit` would refuse a table of this shape.
void check_shape(Index rows, Index columns, const Settings& settings);

/// The best fit of `settings.restarts`, each from a k-means clustering of its own. Throws
/// `InputError` if a covariance becomes singular, or for values that `T` cannot square.
template <class T>
Fit fit(Runtime& runtime, const Array<T>& points, const Settings& settings);

/// One run, from the clusters of `settings.components` given centres.
template <class T>
Fit fit_from(Runtime& runtime, const Array<T>& points, const std::vector<T>& centres,
             const Settings& settings);

/// The Bayesian information criterion of a fit to `rows` points. Less is better.
double bic(const Fit& fit, Index rows);

/// Each point's most probable component, as a spread array.
template <class T>
Array<int> label(Runtime& runtime, const Array<T>& points, const Mixture& mixture);

}  // namespace scfree::em
