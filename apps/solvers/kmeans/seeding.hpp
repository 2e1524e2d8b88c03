// Ways to choose the first centres, row by row, from among the points.
#pragma once

#include <functional>
#include <random>
#include <vector>

#include <scfree/array.hpp>

namespace scfree::kmeans {

/// Different rows, each as likely as any other.
template <class T>
std::vector<T> seed_at_random(const Array<T>& points, int clusters, std::mt19937_64& random);

/// Greedy k-means++ (Arthur and Vassilvitskii, 2007): each centre is the best of a few points drawn
/// in proportion to their squared distance from the centres so far. `on_chosen` gets their count.
template <class T>
std::vector<T> seed_plus_plus(Runtime& runtime, const Array<T>& points, int clusters,
                              std::mt19937_64& random, const std::function<void(Index)>& on_chosen);

}  // namespace scfree::kmeans
