// The pass over the points that every iteration makes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <scfree/array.hpp>

namespace scfree::kmeans {

/// What the points that are nearest to each centre add up to.
struct Assignment {
  /// Σ (point − centre), a row a cluster. Unlike Σ point, it loses nothing far from the origin.
  std::vector<double> offsets;
  std::vector<Index> sizes;
  double sse = 0;
  /// Equal for two passes that give every point the same label, and else all but surely not.
  std::uint64_t fingerprint = 0;
};

/// What a pass may also store for each point.
template <class T>
struct PointOutputs {
  Array<int>* labels = nullptr;
  Array<T>* squared_distances = nullptr;
};

/// Finds each point's nearest centre. Throws `InputError` if squared distances overflow `T`.
template <class T>
Assignment assign(Runtime& runtime, const Array<T>& points, std::span<const T> centres,
                  PointOutputs<T> outputs = {});

}  // namespace scfree::kmeans
