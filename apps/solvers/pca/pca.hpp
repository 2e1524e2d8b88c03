// Principal component analysis. `T` is `float` or `double` throughout.
#pragma once

#include <vector>

#include <scfree/array.hpp>

namespace scfree::pca {

struct Settings {
  int components = 0;  ///< How many to keep; 0 keeps one for each column.
  double share =
      0;  ///< If positive, keeps the fewest that explain more than this share of the variance.
  bool standardize = false;  ///< Divides each column by its standard deviation, unless that is 0.
};

struct Analysis {
  std::vector<double> mean;
  std::vector<double> deviations;       ///< What each column was divided by.
  std::vector<double> eigenvalues;      ///< The variances along the components, descending.
  std::vector<double> explained_ratio;  ///< Their shares of the variance of all columns.
  /// A row each, of length 1, whose entry of the greatest magnitude is positive.
  std::vector<double> components;
};

/// Throws `InputError` if `analyse` would refuse a table of this shape.
void check_shape(Index rows, Index columns, const Settings& settings);

/// Makes one pass over `points`. Throws `InputError` for values that `T` cannot square.
template <class T>
Analysis analyse(Runtime& runtime, const Array<T>& points, const Settings& settings);

/// Each point's coordinates along the components, as a spread array.
template <class T>
Array<T> project(Runtime& runtime, const Array<T>& points, const Analysis& analysis);

}  // namespace scfree::pca
