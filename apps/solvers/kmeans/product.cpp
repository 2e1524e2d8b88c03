#include "solvers/kmeans/product.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solvers/tuned/sample.hpp"
#include "solvers/tuned/sizes.hpp"

namespace scfree::kmeans {

template <class T>
Panels<T> make_panels(Runtime& runtime, std::span<const T> centres, Index width) {
  const Index clusters = std::ssize(centres) / width;
  const Index count = 2 * tuned::ceil_div(clusters, 2 * panel_centres);
  Panels<T> panels{{runtime, count * (width + 1), panel_centres},
                   {runtime, count * (width + 1), panel_centres},
                   {runtime, width}};
  const std::span<T> origin = panels.origin.write();
  std::ranges::copy(tuned::rough_medians(centres, width), origin.begin());

  // The centres come within 256 of the origin, which leaves room for points a hundred times as far.
  T farthest = 0;
  for (Index c = 0; c < clusters; ++c) {
    for (Index j = 0; j < width; ++j)
      farthest = std::max(farthest, std::abs(centres[c * width + j] - origin[j]));
  }
  constexpr int most = std::numeric_limits<T>::max_exponent - 16;
  const int exponent =
      std::clamp(std::ilogb(farthest * std::sqrt(static_cast<T>(width))), -most, most);
  panels.scale = std::ldexp(T{1}, 7 - exponent);
  panels.min_square =
      static_cast<float>(std::numeric_limits<T>::denorm_min() * panels.scale * panels.scale);

  const std::span<float> scores = panels.scores.write();
  const std::span<T> coordinates = panels.coordinates.write();
  for (Index c = 0; c < count * panel_centres; ++c) {
    Index place = c / panel_centres * (width + 1) * panel_centres + c % panel_centres;
    if (c >= clusters) {
      scores[place + width * panel_centres] = std::numeric_limits<float>::infinity();
      coordinates[place] = std::numeric_limits<T>::infinity();
      continue;
    }
    double square = 0;
    for (Index j = 0; j < width; ++j, place += panel_centres) {
      coordinates[place] = centres[c * width + j];
      const double moved = (static_cast<double>(coordinates[place]) - origin[j]) * panels.scale;
      scores[place] = static_cast<float>(-2 * moved);
      square += moved * moved;
    }
    scores[place] = static_cast<float>(square);
    panels.radius = std::max(panels.radius, std::sqrt(scores[place]));
  }
  return panels;
}

template Panels<float> make_panels(Runtime&, std::span<const float>, Index);
template Panels<double> make_panels(Runtime&, std::span<const double>, Index);

}  // namespace scfree::kmeans
