#include "solvers/kmeans/screen.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "solvers/tuned/sample.hpp"

namespace scfree::kmeans {

int screen_batch(Index clusters, Index width) {
  constexpr Index fewest_clusters = 32;
  constexpr int largest_batch = 15;
  if (clusters < fewest_clusters) return 0;
  // Each batch costs 5 instructions to rank, and each centre of the best 3 a column to measure.
  const double cheapest =
      std::sqrt(5 * static_cast<double>(clusters) / (3 * static_cast<double>(width + 1)));
  // An odd size spreads the batches over the banks of local memory.
  return std::min(static_cast<int>(cheapest) | 1, largest_batch);
}

template <class T>
Array<float> make_screen(Runtime& runtime, std::span<const T> centres, Index width) {
  const Index clusters = std::ssize(centres) / width;
  const Index batch = screen_batch(clusters, width);
  if (batch == 0) return {runtime, 1};

  const Index scored = (clusters + batch - 1) / batch * batch;
  Array<float> screen(runtime, scored + 1, width + 1);
  const std::span<float> values = screen.write();
  const std::span<float> origin = values.last(width + 1);
  // Scores are most exact near the origin.
  std::ranges::copy(tuned::rough_medians(centres, width), origin.begin());
  for (Index c = 0; c < scored; ++c) {
    const std::span<float> row = values.subspan(c * (width + 1), width + 1);
    double square = c < clusters ? 0 : std::numeric_limits<double>::infinity();
    for (Index j = 0; j < width && c < clusters; ++j) {
      const double coordinate = static_cast<double>(centres[c * width + j]) - origin[j];
      row[j] = static_cast<float>(-2 * coordinate);
      square += coordinate * coordinate;
    }
    row[width] = static_cast<float>(square);
  }
  return screen;
}

template Array<float> make_screen(Runtime&, std::span<const float>, Index);
template Array<float> make_screen(Runtime&, std::span<const double>, Index);

}  // namespace scfree::kmeans
