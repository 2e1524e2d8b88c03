// Lloyd's k-means. `T` is `float` or `double` throughout.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <scfree/array.hpp>

namespace scfree::kmeans {

enum class Seeding { plus_plus, random };

struct Progress {
  enum class Stage { seeding, iterating };

  Stage stage = Stage::seeding;
  int restart = 0;  ///< From 0.
  Index done = 0;   ///< Centres chosen, or iterations run.
  Index limit = 0;
  double sse = 0;  ///< Of the last iteration.
};

struct Settings {
  int clusters = 8;
  Seeding seeding = Seeding::plus_plus;
  std::uint64_t seed = 0;
  int restarts = 1;
  int max_iterations = 300;
  /// Stops once the centres' squared moves add up to at most this share of the columns' mean
  /// variance, or no label changes.
  double tolerance = 1e-4;
  std::function<void(const Progress&)> on_progress = [](const Progress&) {};
};

template <class T>
struct Clustering {
  std::vector<T> centres;    ///< Row by row.
  std::vector<Index> sizes;  ///< Like `sse`, for these centres.
  double sse = 0;
  int iterations = 0;
  bool converged = false;
};

/// Throws `InputError` if there are more clusters than rows, as `cluster` would.
void check_cluster_count(int clusters, Index rows, std::string_view setting = "clusters");

/// The best clustering of `settings.restarts`, each from newly seeded centres.
/// Throws `InputError` for more clusters than points, or values that `T` cannot square.
template <class T>
Clustering<T> cluster(Runtime& runtime, const Array<T>& points, const Settings& settings);

/// One run from `settings.clusters` given centres, which keep their order.
template <class T>
Clustering<T> cluster_from(Runtime& runtime, const Array<T>& points, std::vector<T> centres,
                           const Settings& settings);

/// The index of each point's nearest centre, as a spread array; of equally near ones, the first.
template <class T>
Array<int> label(Runtime& runtime, const Array<T>& points, const std::vector<T>& centres);

}  // namespace scfree::kmeans
