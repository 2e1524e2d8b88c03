#include "solvers/em/fixed_case.hpp"

#include <cmath>

#include "solvers/em/expect.hpp"
#include "solvers/tuned/case_points.hpp"

namespace scfree::em {
namespace {

/// The components lie so far apart that each point is wholly one's. The totals are then whole
/// numbers, but for the rounding of the responsibilities.
template <class T>
std::vector<double> run_case(Runtime& runtime, int scale) {
  constexpr Index width = 8;
  constexpr Index components = 8;
  std::vector<T> centres(components * width);
  Mixture mixture{Covariance::full,
                  std::vector(components, 1.0 / components),
                  {},
                  std::vector(components * width * width, 0.0)};
  for (Index c = 0; c < components; ++c) centres[c * width + c] = 12;
  for (Index i = 0; i < components * width; ++i) {
    mixture.means.push_back(centres[i] + 1);
    mixture.covariances[i * width + i % width] = 1;
  }
  const Array<T> points = tuned::points_around<T>(runtime, Index{2003} * scale, centres, width, 3);
  std::vector<double> totals = expect(runtime, points, mixture).totals;
  // Only the upper triangle of each component's products is sure to be set.
  for (Index i = 0; i < std::ssize(totals); ++i) {
    const Index place = i % Shape{components, width}.totals();
    totals[i] = place < width * width && place / width > place % width ? 0 : std::round(totals[i]);
  }
  return totals;
}

}  // namespace

template <class T>
const FixedCase& fixed_case() {
  static constexpr FixedCase fixed{sizeof(T) == 4 ? "em f32" : "em f64", run_case<T>,
                                   sizeof(T) == 8};
  return fixed;
}

template const FixedCase& fixed_case<float>();
template const FixedCase& fixed_case<double>();

}  // namespace scfree::em
