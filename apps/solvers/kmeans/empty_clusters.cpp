#include "solvers/kmeans/empty_clusters.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <vector>

namespace scfree::kmeans {
namespace {

template <class T>
struct Outlier {
  T distance;
  std::vector<T> point;
  Index row;

  /// The farthest comes first. Copies of one point are equivalent, so a set keeps one of them.
  bool operator<(const Outlier& other) const {
    return distance != other.distance ? distance > other.distance : point < other.point;
  }
};

/// Up to `count` different points that lie off their centres. It goes through the rows in
/// stretches, and reads the points only of those that have a contender.
template <class T>
std::set<Outlier<T>> farthest_points(const Array<T>& points, const Array<T>& distances,
                                     std::size_t count) {
  const Index width = points.columns();
  const Index stretch = std::max<Index>(1, (Index{1} << 18) / width);
  std::set<Outlier<T>> farthest;
  const auto contends = [&](T distance) {
    return distance > 0 && (farthest.size() < count || distance >= farthest.rbegin()->distance);
  };
  for (Index begin = 0; begin < points.rows() && count > 0; begin += stretch) {
    const Range rows{begin, std::min(begin + stretch, points.rows())};
    const std::vector<T> squares = distances.gather(rows);
    if (std::ranges::none_of(squares, contends)) continue;
    const std::vector<T> values = points.gather(rows);
    for (Index i = 0; i < rows.size(); ++i) {
      if (!contends(squares[i])) continue;
      const std::span<const T> point = std::span(values).subspan(i * width, width);
      farthest.insert({squares[i], {point.begin(), point.end()}, begin + i});
      if (farthest.size() > count) farthest.erase(std::prev(farthest.end()));
    }
  }
  return farthest;
}

}  // namespace

template <class T>
void refill_empty_clusters(Runtime& runtime, const Array<T>& points, std::span<T> centres,
                           Assignment& assignment) {
  Array<int> labels = Array<int>::spread(runtime, points.rows());
  Array<T> distances = Array<T>::spread(runtime, points.rows());
  assignment = assign<T>(runtime, points, centres, {&labels, &distances});

  std::vector<Index>& sizes = assignment.sizes;
  const Index width = points.columns();
  const auto wanted = static_cast<std::size_t>(std::ranges::count(sizes, 0));
  for (const auto& [distance, point, row] : farthest_points(points, distances, wanted)) {
    const Index donor = labels.gather({row, row + 1})[0];
    if (sizes[donor] == 1) continue;
    const Index empty = std::ranges::find(sizes, 0) - sizes.begin();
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
