// Lloyd's algorithm as a textbook gives it.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "apps/points.hpp"

namespace scfree::test {

/// Each row's first nearest centre, by distances that are rounded as the kernels round them.
template <class T>
std::vector<int> reference_labels(const Points<T>& points, const std::vector<T>& centres) {
  std::vector<int> labels(points.rows());
  for (Index row = 0; row < points.rows(); ++row) {
    T least = std::numeric_limits<T>::infinity();
    for (int c = 0; c < std::ssize(centres) / points.width; ++c) {
      T square = 0;
      for (Index j = 0; j < points.width; ++j) {
        const T difference = points.values[row * points.width + j] - centres[c * points.width + j];
        square = std::fma(difference, difference, square);
      }
      if (square < least) labels[row] = c;
      least = std::min(least, square);
    }
  }
  return labels;
}

/// What `centres` make of the points, and the means that one iteration moves them to.
struct ReferenceStep {
  std::vector<Index> sizes;
  std::vector<double> means;
  double sse = 0;
};

template <class T>
ReferenceStep reference_step(const Points<T>& points, const std::vector<T>& centres) {
  const std::vector<int> labels = reference_labels(points, centres);
  ReferenceStep step{std::vector<Index>(centres.size() / points.width),
                     std::vector<double>(centres.size())};
  for (const int label : labels) ++step.sizes[label];
  for (Index i = 0; i < std::ssize(points.values); ++i) {
    const int label = labels[i / points.width];
    const Index place = label * points.width + i % points.width;
    step.means[place] += points.values[i] / static_cast<double>(step.sizes[label]);
    step.sse += std::pow(static_cast<double>(points.values[i]) - centres[place], 2);
  }
  return step;
}

}  // namespace scfree::test
