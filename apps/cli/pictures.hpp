// The results of the drivers on tables, as --plot shows them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/points.hpp"
#include "solvers/em/em.hpp"
#include "solvers/pca/pca.hpp"
#include "solvers/tuned/sample.hpp"

namespace scfree::cli {

/// The rows of a table that a picture shows.
struct Sample {
  std::string title;
  TableShape shape;  ///< Of the whole table.
  std::vector<double> values;
};

/// Collective.
template <class T>
Sample sample_of(const Array<T>& points, const TableFlags& flags, const TableShape& shape) {
  const std::vector<T> values =
      tuned::sample_rows(points, std::clamp<Index>(2'000'000 / shape.width(), 100, 4000));
  return {title_of(flags), shape, {values.begin(), values.end()}};
}

/// The same in the units that the solver saw, which the columns' names then say.
template <class T>
Sample sample_of(const Points<T>& points, const TableFlags& flags, TableShape shape) {
  for (std::string& name : shape.names) name += points.scaling ? " (standardized)" : "";
  return sample_of(points.values, flags, shape);
}

// Each returns an SVG document. Points of more than two columns are shown on the first two
// principal components of the sample.

std::string draw_clustering(const Sample& sample, const std::vector<double>& centres,
                            std::span<const Index> sizes);
std::string draw_mixture(const Sample& sample, const em::Mixture& mixture);
std::string draw_scores(const Sample& sample, const pca::Analysis& analysis);
std::string draw_analysis(const std::string& title, const TableShape& shape,
                          const pca::Analysis& analysis);

}  // namespace scfree::cli
