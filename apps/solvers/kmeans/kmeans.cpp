#include "solvers/kmeans/kmeans.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include <scfree/error.hpp>
#include <scfree/reduce.hpp>

#include "solvers/kmeans/assign.hpp"
#include "solvers/kmeans/empty_clusters.hpp"
#include "solvers/kmeans/range_errors.hpp"
#include "solvers/kmeans/seeding.hpp"

namespace scfree::kmeans {
namespace {

/// The mean of the columns' variances, which a pass's sums give without another pass.
template <class T>
double mean_variance(std::span<const T> centres, const Assignment& assignment) {
  const std::size_t clusters = assignment.sizes.size();
  const std::size_t width = centres.size() / clusters;
  const double rows = std::accumulate(assignment.sizes.begin(), assignment.sizes.end(), 0.0);
  const double share = 1 / rows;
  const auto size = [&](std::size_t c) { return static_cast<double>(assignment.sizes[c]); };

  double squares = assignment.sse;
  std::vector<double> mean(width);
  for (std::size_t c = 0; c < clusters; ++c) {
    for (std::size_t j = 0; j < width; ++j)
      mean[j] +=
          size(c) * share * centres[c * width + j] + assignment.offsets[c * width + j] * share;
  }
  for (std::size_t c = 0; c < clusters; ++c) {
    for (std::size_t j = 0; j < width; ++j) {
      const double gap = centres[c * width + j] - mean[j];
      squares += gap * (2 * assignment.offsets[c * width + j] + size(c) * gap);
    }
  }
  return std::max(squares, 0.0) / rows / static_cast<double>(width);
}

/// Moves each centre to the mean of its points. Returns the sum of the squared moves.
template <class T>
double move_centres(std::span<T> centres, const Assignment& assignment) {
  const std::size_t width = centres.size() / assignment.sizes.size();
  double shift = 0;
  for (std::size_t c = 0; c < assignment.sizes.size(); ++c) {
    const auto size = static_cast<double>(assignment.sizes[c]);
    for (std::size_t i = c * width; i < (c + 1) * width && size > 0; ++i) {
      const double old = centres[i];
      centres[i] = static_cast<T>(old + assignment.offsets[i] / size);
      shift += (centres[i] - old) * (centres[i] - old);
    }
  }
  return shift;
}

SCFREE_FUNCTION(count_strays, (In<real> point, Table<real> centres, Sum<int> strays), {
  int matched = 0;
  for (int c = 0; c < rows(centres) && matched < columns(point); ++c) {
    matched = 0;
    while (matched < columns(point) && point[matched] == at(centres, c, matched)) ++matched;
  }
  emit(strays, 0, matched < columns(point));
});

template <class T>
bool all_are_centres(Runtime& runtime, const Array<T>& points, std::span<T> centres) {
  Index strays = 0;
  reduce(runtime, count_strays, points.rows(), points,
         Array<T>::view(runtime, centres, points.columns()), strays);
  return strays == 0;
}

template <class T>
Clustering<T> lloyd(Runtime& runtime, const Array<T>& points, std::vector<T> centres,
                    const Settings& settings, int restart) {
  Assignment assignment = assign<T>(runtime, points, centres);
  std::optional<std::uint64_t> last_fingerprint;
  int iterations = 0;
  bool converged = false;
  while (!converged && iterations < settings.max_iterations) {
    const double variance = mean_variance<T>(centres, assignment);
    // With no point off its centre, there is none to give to an empty cluster.
    const bool refill = assignment.sse > 0 && std::ranges::count(assignment.sizes, 0) > 0;
    if (refill) refill_empty_clusters<T>(runtime, points, centres, assignment);
    const double shift = move_centres<T>(centres, assignment);

    // A move from far outside the data leaves a rounding error that another move must mend.
    const bool settled = assignment.fingerprint == last_fingerprint && shift <= variance;
    converged = !refill && (settled || shift <= settings.tolerance * variance);
    last_fingerprint = refill ? std::nullopt : std::optional(assignment.fingerprint);
    assignment = assign<T>(runtime, points, centres);
    settings.on_progress({Progress::Stage::iterating, restart, ++iterations,
                          settings.max_iterations, assignment.sse});
  }
  if (assignment.sse == 0 && !all_are_centres<T>(runtime, points, centres)) throw_underflow<T>();
  return {std::move(centres), std::move(assignment.sizes), assignment.sse, iterations, converged};
}

}  // namespace

void check_cluster_count(int clusters, Index rows, std::string_view setting) {
  if (clusters <= rows) return;
  throw InputError(fmt::format("cannot make {} clusters of {} row{}; lower `{}`", clusters, rows,
                               rows == 1 ? "" : "s", setting));
}

template <class T>
Clustering<T> cluster(Runtime& runtime, const Array<T>& points, const Settings& settings) {
  check_cluster_count(settings.clusters, points.rows());
  std::mt19937_64 random(settings.seed);
  Clustering<T> best;
  for (int restart = 0; restart < settings.restarts; ++restart) {
    const auto on_chosen = [&](Index chosen) {
      settings.on_progress({Progress::Stage::seeding, restart, chosen, settings.clusters});
    };
    std::vector<T> centres =
        settings.seeding == Seeding::random
            ? seed_at_random(points, settings.clusters, random)
            : seed_plus_plus(runtime, points, settings.clusters, random, on_chosen);
    Clustering<T> found = lloyd(runtime, points, std::move(centres), settings, restart);
    // Runs that find one clustering differ by rounding, which must not decide whose order is kept.
    constexpr double clearly_less = 1 - 1e-9;
    if (restart == 0 || found.sse < best.sse * clearly_less) best = std::move(found);
  }
  return best;
}

template <class T>
Clustering<T> cluster_from(Runtime& runtime, const Array<T>& points, std::vector<T> centres,
                           const Settings& settings) {
  check_cluster_count(settings.clusters, points.rows());
  return lloyd(runtime, points, std::move(centres), settings, 0);
}

template <class T>
Array<int> label(Runtime& runtime, const Array<T>& points, const std::vector<T>& centres) {
  Array<int> labels = Array<int>::spread(runtime, points.rows());
  assign<T>(runtime, points, centres, {.labels = &labels});
  return labels;
}

template Clustering<float> cluster(Runtime&, const Array<float>&, const Settings&);
template Clustering<double> cluster(Runtime&, const Array<double>&, const Settings&);
template Clustering<float> cluster_from(Runtime&, const Array<float>&, std::vector<float>,
                                        const Settings&);
template Clustering<double> cluster_from(Runtime&, const Array<double>&, std::vector<double>,
                                         const Settings&);
template Array<int> label(Runtime&, const Array<float>&, const std::vector<float>&);
template Array<int> label(Runtime&, const Array<double>&, const std::vector<double>&);

}  // namespace scfree::kmeans
