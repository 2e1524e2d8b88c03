#include "solvers/kmeans/seeding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include <scfree/reduce.hpp>

#include "solvers/kmeans/range_errors.hpp"

namespace scfree::kmeans {
namespace {

// A point's weight is its squared distance from the nearest centre so far, times `scale`. That
// brings the weights of any data into the range of floats, which take half the memory.

SCFREE_LANE_FUNCTION(measure_spread, (In<real> point, Table<real> centre, Sum<real> spread), {
  Real square = 0;
  for (int j = 0; j < columns(point); ++j) {
    const Real difference = point[j] - at(centre, 0, j);
    square = fma(difference, difference, square);
  }
  emit(spread, 0, square);
});

SCFREE_LANE_FUNCTION(try_candidates,
                     (In<real> point, In<float> weight, Table<real> candidates, real scale,
                      Sum<float> total_weights),
                     {
                       for (int candidate = 0; candidate < rows(candidates); ++candidate) {
                         Real square = 0;
                         for (int j = 0; j < columns(point); ++j) {
                           const Real difference = point[j] - at(candidates, candidate, j);
                           square = fma(difference, difference, square);
                         }
                         emit(total_weights, candidate, min(weight[0], (Float)(square * scale)));
                       }
                     });

SCFREE_LANE_FUNCTION(add_centre,
                     (In<real> point, In<float> old_weight, Table<real> centre, real scale,
                      int afresh, int bucket_bits, Out<float> weight, Sum<float> buckets),
                     {
                       Real square = 0;
                       for (int j = 0; j < columns(point); ++j) {
                         const Real difference = point[j] - at(centre, 0, j);
                         square = fma(difference, difference, square);
                       }
                       const Float own = (Float)(square * scale);
                       weight[0] = select(afresh, own, min(old_weight[0], own));
                       emit(buckets, element >> bucket_bits, weight[0]);
                     });

/// In [0, 1), and unlike the standard distributions the same with every library.
double draw_fraction(std::mt19937_64& random) {
  return static_cast<double>(random() >> 11) * 0x1p-53;
}

Index draw_below(Index limit, std::mt19937_64& random) {
  return static_cast<Index>(random() % static_cast<std::uint64_t>(limit));
}

/// An index into `weights`, drawn in proportion to them.
template <class Weight>
Index draw_weighted(std::span<const Weight> weights, std::mt19937_64& random) {
  double left = draw_fraction(random) * std::accumulate(weights.begin(), weights.end(), 0.0);
  Index drawn = 0;
  for (Index i = 0; i < std::ssize(weights) && left >= 0; ++i) {
    if (weights[i] > 0) drawn = i;
    left -= weights[i];
  }
  return drawn;
}

template <class T>
std::vector<T> values_of(const Array<T>& points, std::span<const Index> rows) {
  std::vector<T> values;
  for (const Index row : rows) {
    const std::vector<T> point = points.gather({row, row + 1});
    values.insert(values.end(), point.begin(), point.end());
  }
  return values;
}

/// Every point's weight. It stays where it was computed: a draw picks a bucket of consecutive rows
/// by their sum, and fetches that bucket alone.
template <class T>
class Weights {
 public:
  Weights(Runtime& runtime, const Array<T>& points, Index first_centre)
      : runtime_(&runtime),
        points_(&points),
        weights_(Array<float>::spread(runtime, points.rows())),
        spare_(Array<float>::spread(runtime, points.rows())),
        bucket_bits_(std::max(6, static_cast<int>(std::bit_width(
                                     static_cast<std::uint64_t>(points.rows() / max_buckets))))),
        buckets_(((points.rows() - 1) >> bucket_bits_) + 1) {
    double spread = 0;
    reduce(runtime, measure_spread, points.rows(), points, table_of({&first_centre, 1}), spread);
    if (!std::isfinite(spread)) throw_overflow<T>();
    const double mean = spread / static_cast<double>(points.rows());
    scale_ = static_cast<T>(1 / std::max<double>(mean, std::numeric_limits<T>::min()));
    chosen_.push_back(first_centre);
    weigh_afresh();
  }

  /// Makes the point in `row` a centre.
  void choose(Index row) {
    chosen_.push_back(row);
    lower_weights(row);
    // Once a far outlier is a centre, the other points' weights can be too small for floats.
    constexpr double min_total = 1e-20;
    constexpr double largest_scale = std::numeric_limits<T>::max();
    while (scale_ < largest_scale && std::reduce(buckets_.begin(), buckets_.end()) < min_total) {
      scale_ = static_cast<T>(std::min(scale_ * 1e40, largest_scale));
      weigh_afresh();
    }
  }

  /// A row, drawn in proportion to its weight. Once every point is a centre, row 0.
  Index draw(std::mt19937_64& random) const {
    const Index begin = draw_weighted<double>(buckets_, random) << bucket_bits_;
    const Index end = std::min(begin + (Index{1} << bucket_bits_), weights_.rows());
    return begin + draw_weighted<float>(weights_.gather({begin, end}), random);
  }

  /// The one of `rows` that as a centre would leave the least weight.
  Index best_of(std::span<const Index> rows) const {
    std::vector<double> left(rows.size());
    reduce(*runtime_, try_candidates, points_->rows(), *points_, weights_, table_of(rows), scale_,
           left);
    return rows[std::ranges::min_element(left) - left.begin()];
  }

 private:
  /// As many sums as fit a work-group's local memory with room to spare.
  static constexpr Index max_buckets = 1024;

  void lower_weights(Index centre, bool afresh = false) {
    std::ranges::fill(buckets_, 0.0);
    reduce(*runtime_, add_centre, points_->rows(), *points_, weights_, table_of({&centre, 1}),
           scale_, afresh, bucket_bits_, spare_, buckets_);
    std::swap(weights_, spare_);
  }

  void weigh_afresh() {
    for (std::size_t i = 0; i < chosen_.size(); ++i) lower_weights(chosen_[i], i == 0);
  }

  Array<T> table_of(std::span<const Index> rows) const {
    Array<T> table(*runtime_, std::ssize(rows), points_->columns());
    std::ranges::copy(values_of(*points_, rows), table.write().begin());
    return table;
  }

  Runtime* runtime_;
  const Array<T>* points_;
  Array<float> weights_;
  Array<float> spare_;  ///< A loop may not update its input in place.
  std::vector<Index> chosen_;
  T scale_ = 1;
  int bucket_bits_;
  std::vector<double> buckets_;
};

}  // namespace

template <class T>
std::vector<T> seed_at_random(const Array<T>& points, int clusters, std::mt19937_64& random) {
  // Floyd's algorithm: one draw a row, however few rows are left.
  std::set<Index> chosen;
  for (Index last = points.rows() - clusters; last < points.rows(); ++last) {
    if (!chosen.insert(draw_below(last + 1, random)).second) chosen.insert(last);
  }
  return values_of(points, std::vector<Index>(chosen.begin(), chosen.end()));
}

template <class T>
std::vector<T> seed_plus_plus(Runtime& runtime, const Array<T>& points, int clusters,
                              std::mt19937_64& random,
                              const std::function<void(Index)>& on_chosen) {
  std::vector<Index> chosen{draw_below(points.rows(), random)};
  if (clusters == 1) return values_of(points, chosen);

  Weights<T> weights(runtime, points, chosen.front());
  std::vector<Index> candidates(2 + static_cast<std::size_t>(std::log(clusters)));
  while (std::ssize(chosen) < clusters) {
    std::ranges::generate(candidates, [&] { return weights.draw(random); });
    chosen.push_back(weights.best_of(candidates));
    if (std::ssize(chosen) < clusters) weights.choose(chosen.back());
    on_chosen(std::ssize(chosen));
  }
  return values_of(points, chosen);
}

template std::vector<float> seed_at_random(const Array<float>&, int, std::mt19937_64&);
template std::vector<double> seed_at_random(const Array<double>&, int, std::mt19937_64&);
template std::vector<float> seed_plus_plus(Runtime&, const Array<float>&, int, std::mt19937_64&,
                                           const std::function<void(Index)>&);
template std::vector<double> seed_plus_plus(Runtime&, const Array<double>&, int, std::mt19937_64&,
                                            const std::function<void(Index)>&);

}  // namespace scfree::kmeans
