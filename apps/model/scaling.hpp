// Standardizing: each column less its mean, over its standard deviation. `T` is `float` or
// `double`.
#pragma once

#include <span>
#include <vector>

#include <scfree/array.hpp>

namespace scfree::model {

struct Scaling {
  std::vector<double> mean;
  std::vector<double> scale;  ///< The standard deviation over n, or 1 for a constant column.

  /// Each takes whole rows.
  std::vector<double> to_standard(std::vector<double> rows) const;
  std::vector<double> to_original(std::vector<double> rows) const;
};

/// Takes two passes. Throws `InputError` for a column whose range `T` cannot hold.
template <class T>
Scaling measure_scaling(Runtime& runtime, const Array<T>& points);

/// As a spread array.
template <class T>
Array<T> standardize(Runtime& runtime, const Array<T>& points, const Scaling& scaling);

}  // namespace scfree::model
