// EM as a textbook gives it: two steps, stored responsibilities, and Gaussian elimination.
#pragma once

#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "apps/points.hpp"
#include "solvers/em/em.hpp"

namespace scfree::test {

using Shares = std::vector<std::vector<double>>;  // By component, then by row.

/// The logarithm of the density of N(0, `matrix`) at `x`.
inline double log_normal(std::vector<double> matrix, std::vector<double> x) {
  const std::size_t width = x.size();
  double sum = 0;
  for (std::size_t i = 0; i < width; ++i) {
    const double pivot = matrix[i * width + i];
    sum += std::log(2 * std::numbers::pi * pivot) + x[i] * x[i] / pivot;
    for (std::size_t row = i + 1; row < width; ++row) {
      const double factor = matrix[row * width + i] / pivot;
      if (factor == 0) continue;
      x[row] -= factor * x[i];
      for (std::size_t j = i; j < width; ++j)
        matrix[row * width + j] -= factor * matrix[i * width + j];
    }
  }
  return -sum / 2;
}

template <class T>
class ReferenceEm {
 public:
  /// Starts from the clusters of `centres`.
  ReferenceEm(const Points<T>& points, const std::vector<T>& centres, const em::Settings& settings)
      : points_(points), settings_(settings), width_(points.width) {
    mixture.means.assign(centres.begin(), centres.end());
    shares_.assign(settings.components, std::vector<double>(points.rows()));
    for (Index row = 0; row < points.rows(); ++row) {
      std::vector<double> squares;
      for (Index c = 0; c < settings.components; ++c) {
        const std::vector<double> d = difference(row, c);
        squares.push_back(std::inner_product(d.begin(), d.end(), d.begin(), 0.0));
      }
      shares_[std::ranges::min_element(squares) - squares.begin()][row] = 1;
    }
    iterate();
  }

  void iterate() {
    mixture = {settings_.covariance, {}, {}, {}};
    matrices_.clear();
    for (Index c = 0; c < settings_.components; ++c) maximize(c);
    expect();
  }

  em::Mixture mixture;
  double log_likelihood = 0;
  std::vector<int> labels;

 private:
  std::vector<double> difference(Index row, Index component) const {
    std::vector<double> d(width_);
    for (Index j = 0; j < width_; ++j)
      d[j] = points_.values[row * width_ + j] - mixture.means[component * width_ + j];
    return d;
  }

  void maximize(Index c) {
    const double weight = std::accumulate(shares_[c].begin(), shares_[c].end(), 0.0);
    mixture.weights.push_back(weight / static_cast<double>(points_.rows()));
    mixture.means.resize((c + 1) * width_);
    for (Index i = 0; i < std::ssize(points_.values); ++i)
      mixture.means[c * width_ + i % width_] += shares_[c][i / width_] * points_.values[i] / weight;

    std::vector<double>& matrix = matrices_.emplace_back(width_ * width_);
    const auto kept = [&](Index n) {
      return settings_.covariance == em::Covariance::full || n / width_ == n % width_;
    };
    for (Index row = 0; row < points_.rows(); ++row) {
      const std::vector<double> d = difference(row, c);
      for (Index n = 0; n < width_ * width_; ++n)
        matrix[n] += kept(n) ? shares_[c][row] * d[n / width_] * d[n % width_] / weight : 0;
    }
    for (Index n = 0; n < width_ * width_; ++n) {
      if (n / width_ == n % width_) matrix[n] += settings_.regularization.value_or(1e-6);
      if (kept(n)) mixture.covariances.push_back(matrix[n]);
    }
  }

  void expect() {
    log_likelihood = 0;
    labels.clear();
    for (Index row = 0; row < points_.rows(); ++row) {
      std::vector<long double> densities;
      for (Index c = 0; c < settings_.components; ++c) {
        const long double logarithm = log_normal(matrices_[c], difference(row, c));
        densities.push_back(mixture.weights[c] * std::exp(logarithm));
      }
      const long double total = std::accumulate(densities.begin(), densities.end(), 0.0L);
      for (Index c = 0; c < settings_.components; ++c)
        shares_[c][row] = static_cast<double>(densities[c] / total);
      log_likelihood += static_cast<double>(std::log(total));
      labels.push_back(static_cast<int>(std::ranges::max_element(densities) - densities.begin()));
    }
  }

  Points<T> points_;
  em::Settings settings_;
  Index width_;
  Shares shares_;
  std::vector<std::vector<double>> matrices_;
};

}  // namespace scfree::test
