#include "model/scaling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <scfree/error.hpp>
#include <scfree/reduce.hpp>

#include "solvers/tuned/sample.hpp"

namespace scfree::model {
namespace {

SCFREE_LANE_FUNCTION(measure_reach, (In<real> point, Table<real> origin, Max<real> reach), {
  for (int j = 0; j < columns(point); ++j) emit(reach, j, abs(point[j] - at(origin, j, 0)));
});

SCFREE_LANE_FUNCTION(add_moments,
                     (In<real> point, Table<real> origin, Table<real> unit, Sum<real> sums,
                      Sum<real> squares),
                     {
                       for (int j = 0; j < columns(point); ++j) {
                         const Real offset = (point[j] - at(origin, j, 0)) / at(unit, j, 0);
                         emit(sums, j, offset);
                         emit(squares, j, offset * offset);
                       }
                     });

// The mean is given as two values, since one of `real` may be too coarse far from the origin.
SCFREE_LANE_FUNCTION(standardize_point,
                     (In<real> point, Table<real> mean, Table<real> rest_of_mean, Table<real> scale,
                      Out<real> standard),
                     {
                       for (int j = 0; j < columns(point); ++j)
                         standard[j] =
                             (point[j] - at(mean, j, 0) - at(rest_of_mean, j, 0)) / at(scale, j, 0);
                     });

}  // namespace

std::vector<double> Scaling::to_standard(std::vector<double> rows) const {
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = (rows[i] - mean[i % mean.size()]) / scale[i % mean.size()];
  return rows;
}

std::vector<double> Scaling::to_original(std::vector<double> rows) const {
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = rows[i] * scale[i % mean.size()] + mean[i % mean.size()];
  return rows;
}

/// Offsets from a median do not cancel, and in units of their reach their squares stay in range.
template <class T>
Scaling measure_scaling(Runtime& runtime, const Array<T>& points) {
  constexpr Index sampled = 31;
  const Index width = points.columns();
  const std::vector<T> origin = tuned::rough_medians<T>(tuned::sample_rows(points, sampled), width);
  std::vector<T> unit(width);
  reduce(runtime, measure_reach, points.rows(), points, origin, unit);
  for (Index j = 0; j < width; ++j) {
    if (std::isinf(unit[j]))
      throw InputError(fmt::format(
          "the values of column {} of the data are too far apart to standardize", j + 1));
    unit[j] = unit[j] > 0 ? std::ldexp(T{1}, std::ilogb(unit[j])) : 1;
  }
  std::vector<double> sums(width);
  std::vector<double> squares(width);
  reduce(runtime, add_moments, points.rows(), points, origin, unit, sums, squares);

  const auto rows = static_cast<double>(points.rows());
  Scaling scaling;
  for (Index j = 0; j < width; ++j) {
    const double offset = sums[j] / rows;
    const double deviation =
        unit[j] * std::sqrt(std::max(squares[j] / rows - offset * offset, 0.0));
    scaling.mean.push_back(origin[j] + unit[j] * offset);
    scaling.scale.push_back(static_cast<T>(deviation) > 0 ? deviation : 1);
  }
  return scaling;
}

template <class T>
Array<T> standardize(Runtime& runtime, const Array<T>& points, const Scaling& scaling) {
  const std::vector<T> mean(scaling.mean.begin(), scaling.mean.end());
  const std::vector<T> scale(scaling.scale.begin(), scaling.scale.end());
  std::vector<T> rest(mean.size());
  for (std::size_t j = 0; j < mean.size(); ++j) rest[j] = static_cast<T>(scaling.mean[j] - mean[j]);
  Array<T> standard = Array<T>::spread(runtime, points.rows(), points.columns());
  reduce(runtime, standardize_point, points.rows(), points, mean, rest, scale, standard);
  return standard;
}

template Scaling measure_scaling(Runtime&, const Array<float>&);
template Scaling measure_scaling(Runtime&, const Array<double>&);
template Array<float> standardize(Runtime&, const Array<float>&, const Scaling&);
template Array<double> standardize(Runtime&, const Array<double>&, const Scaling&);

}  // namespace scfree::model
