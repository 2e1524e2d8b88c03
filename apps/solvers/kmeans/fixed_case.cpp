#include "solvers/kmeans/fixed_case.hpp"

#include <array>

#include "solvers/kmeans/assign.hpp"
#include "solvers/kmeans/shortlists.hpp"
#include "solvers/tuned/case_points.hpp"

namespace scfree::kmeans {
namespace {

/// Where two centres are equally near, either is right, and only reproducible mode says which. So
/// the centres lie well apart, on a lattice.
template <class T, Index Rows, Index Width, Index Clusters>
std::vector<double> run_case(Runtime& runtime, int scale) {
  std::vector<T> centres = detail::whole_numbers<T>(Clusters * Width, 4);
  for (Index c = 0; c < Clusters; ++c) {
    centres[c * Width] += static_cast<T>(c % 8 * 32);
    centres[c * Width + 1] += static_cast<T>(c - c % 8) * 4;
  }
  const Array<T> points = tuned::points_around<T>(runtime, Rows * scale, centres, Width, 3);
  Array<int> labels(runtime, points.rows());
  const Assignment found = assign<T>(runtime, points, centres, {.labels = &labels});
  return detail::joined_results(labels.read(), found.offsets, found.sizes, std::array{found.sse});
}

}  // namespace

template <class T>
const FixedCase& fixed_case(Search search) {
  constexpr bool f64 = sizeof(T) == 8;
  static constexpr std::array cases{
      FixedCase{f64 ? "k-means f64" : "k-means f32", run_case<T, 5003, 7, 40>, f64},
      FixedCase{
          f64 ? "k-means f64, 2-D" : "k-means f32, 2-D",
          run_case<T, fewest_listed_clusters * fewest_points_a_cluster, 2, fewest_listed_clusters>,
          f64},
      FixedCase{f64 ? "k-means f64, wide" : "k-means f32, wide", run_case<T, 1009, 37, 136>, f64}};
  return cases.at(static_cast<std::size_t>(search));
}

template const FixedCase& fixed_case<float>(Search);
template const FixedCase& fixed_case<double>(Search);

}  // namespace scfree::kmeans
