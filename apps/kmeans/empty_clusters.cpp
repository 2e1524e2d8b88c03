#include "kmeans/empty_clusters.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <vector>

namespace scfree::kmeans {
namespace {

/// The rows of up to `count` different points that lie off their centres, farthest first.
template <class T>
std::vector<Index> farthest_rows(const Array<T>& points, std::span<const T> distances,
                                 std::size_t count) {
  const std::span<const T> values = points.read();
  const auto point = [&](Index row) {
    return values.subspan(row * points.columns(), points.columns());
  };
  // Copies of one point compare equal, so the set keeps one of them.
  const auto farther = [&](Index a, Index b) {
    if (distances[a] != distances[b]) return distances[a] > distances[b];
    return std::ranges::lexicographical_compare(point(a), point(b));
  };
  std::set<Index, decltype(farther)> rows(farther);
  for (Index row = 0; row < points.rows(); ++row) {
    if (distances[row] == 0 || (rows.size() == count && !farther(row, *rows.rbegin()))) continue;
    rows.insert(row);
    if (rows.size() > count) rows.erase(std::prev(rows.end()));
  }
  return {rows.begin(), rows.end()};
}

}  // namespace

template <class T>
void refill_empty_clusters(Runtime& runtime, const Array<T>& points, std::span<T> centres,
                           Assignment& assignment) {
  Array<int> labels(runtime, points.rows());
  Array<T> distances(runtime, points.rows());
  assignment = assign<T>(runtime, points, centres, {&labels, &distances});

  std::vector<Index>& sizes = assignment.sizes;
  const Index width = points.columns();
  for (const Index row : farthest_rows(points, distances.read(), std::ranges::count(sizes, 0))) {
    const Index donor = labels.read({row, row + 1})[0];
    if (sizes[donor] == 1) continue;
    const Index empty = std::ranges::find(sizes, 0) - sizes.begin();
    const std::span<const T> point = points.read({row, row + 1});
    for (Index j = 0; j < width; ++j) {
      assignment.offsets[donor * width + j] -= point[j] - centres[donor * width + j];
      centres[empty * width + j] = point[j];
    }
    --sizes[donor];
    ++sizes[empty];
  }
}

template void refill_empty_clusters(Runtime&, const Array<float>&, std::span<float>, Assignment&);
template void refill_empty_clusters(Runtime&, const Array<double>&, std::span<double>, Assignment&);

}  // namespace scfree::kmeans
