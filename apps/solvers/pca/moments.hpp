// The one pass over the points.
//
// Products of raw values would cancel for data far from the origin, and could leave the range of a
// float. So a few rows first give each column a *frame*: an origin among its values, and a power of
// two that brings their spread near 1. Products of framed values add up as `T` over a few hundred
// rows, and from there on as doubles. Only if those rows mislead by some twenty orders of magnitude
// do two more passes follow, the first to find each column's true reach.
#pragma once

#include <vector>

#include <scfree/array.hpp>

namespace scfree::pca {

struct Moments {
  std::vector<double> mean;
  std::vector<double> covariance;  ///< Over n − 1; whole, row by row.
};

/// Needs two points. Throws `InputError` if their squares overflow.
template <class T>
Moments measure_moments(Runtime& runtime, const Array<T>& points);

}  // namespace scfree::pca
