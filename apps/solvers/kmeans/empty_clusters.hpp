#pragma once

#include <span>

#include <scfree/array.hpp>

#include "solvers/kmeans/assign.hpp"

namespace scfree::kmeans {

/// Moves the centres of empty clusters onto the points that lie farthest from theirs, and updates
/// `assignment` as if those points had chosen them. A cluster stays empty if no point can be
/// spared.
template <class T>
void refill_empty_clusters(Runtime& runtime, const Array<T>& points, std::span<T> centres,
                           Assignment& assignment);

}  // namespace scfree::kmeans
