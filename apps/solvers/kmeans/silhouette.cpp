#include "solvers/kmeans/silhouette.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <scfree/reduce.hpp>

#include "solvers/kmeans/kmeans.hpp"
#include "solvers/tuned/sample.hpp"

namespace scfree::kmeans {
namespace {

// `members` are in order of their clusters, each of which ends at a row of `ends`.
SCFREE_LANE_FUNCTION(
    measure_silhouette,
    (In<real> point, In<int> label, Table<real> members, Table<int> ends, Out<real> score), {
      Real within = 0;
      Real nearest_other = INFINITY;
      Int fellows = 0;
      int begin = 0;
      for (int cluster = 0; cluster < rows(ends); ++cluster) {
        const int size = at(ends, cluster, 0) - begin;
        Real distances = 0;
        for (int member = begin; member < begin + size; ++member) {
          Real squares = 0;
          for (int j = 0; j < columns(point); ++j) {
            const Real gap = point[j] - at(members, member, j);
            squares = fma(gap, gap, squares);
          }
          distances += sqrt(squares);
        }
        begin += size;
        if (size == 0) continue;
        within = select(label[0] == cluster, distances / (real)max(size - 1, 1), within);
        fellows = select(label[0] == cluster, size - 1, fellows);
        nearest_other =
            select(label[0] == cluster, nearest_other, min(nearest_other, distances / (real)size));
      }
      const Real larger = max(within, nearest_other);
      score[0] = select(fellows > 0 && larger > 0, (nearest_other - within) / larger, (real)0);
    });

/// The work grows with the square of the rows, times the columns.
Index sampled_rows(Index width) {
  return static_cast<Index>(
      std::clamp(std::sqrt(4e9 / static_cast<double>(width)), 1000.0, 4000.0));
}

}  // namespace

template <class T>
Silhouette<T>::Silhouette(Runtime& runtime, const Array<T>& points)
    : runtime_(&runtime),
      sample_(runtime, tuned::sample_rows(points, sampled_rows(points.columns())),
              points.columns()) {}

template <class T>
std::optional<double> Silhouette<T>::of(const std::vector<T>& centres) const {
  const Index rows = sample_.rows();
  const Index width = sample_.columns();
  const std::vector<int> labels = label(*runtime_, sample_, centres).gather();
  if (std::ranges::count(labels, labels.front()) == rows) return std::nullopt;

  std::vector<int> ends(centres.size() / width);
  for (const int cluster : labels) ++ends[cluster];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0);
  const auto points = sample_.read();
  std::vector<T> members(points.size());
  for (Index row = 0; row < rows; ++row)
    std::copy_n(&points[row * width], width, &members[ends[labels[row]]++ * width]);

  Array<T> scores = Array<T>::spread(*runtime_, rows);
  reduce(*runtime_, measure_silhouette, rows, sample_, labels,
         Array<T>::view(*runtime_, members, width), ends, scores);
  const std::vector<T> each = scores.gather();
  return std::accumulate(each.begin(), each.end(), 0.0) / static_cast<double>(rows);
}

template class Silhouette<float>;
template class Silhouette<double>;

}  // namespace scfree::kmeans
