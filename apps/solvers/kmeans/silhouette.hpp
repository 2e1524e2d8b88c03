#pragma once

#include <optional>
#include <vector>

#include <scfree/array.hpp>

namespace scfree::kmeans {

/// Judges clusterings of one table by the silhouette of a sample, which is always the same: all the
/// rows, or 4,000, or beyond 250 columns fewer, down to 1,000. `T` is `float` or `double`.
template <class T>
class Silhouette {
 public:
  Silhouette(Runtime& runtime, const Array<T>& points);

  /// From −1 to 1, and more is better. There is none if the sample has a single cluster.
  std::optional<double> of(const std::vector<T>& centres) const;

 private:
  Runtime* runtime_;
  Array<T> sample_;
};

}  // namespace scfree::kmeans
