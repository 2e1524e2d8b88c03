#include "solvers/pca/fixed_case.hpp"

#include "solvers/pca/moments.hpp"
#include "solvers/tuned/case_points.hpp"

namespace scfree::pca {
namespace {

template <class T>
std::vector<double> run_case(Runtime& runtime, int scale) {
  constexpr Index width = 21;
  const std::vector<T> centres = detail::whole_numbers<T>(3 * width, 8);
  const Moments moments = measure_moments(
      runtime, tuned::points_around<T>(runtime, Index{3001} * scale, centres, width, 8));
  return detail::joined_results(moments.mean, moments.covariance);
}

}  // namespace

template <class T>
const FixedCase& fixed_case() {
  static constexpr FixedCase fixed{sizeof(T) == 4 ? "pca f32" : "pca f64", run_case<T>,
                                   sizeof(T) == 8};
  return fixed;
}

template const FixedCase& fixed_case<float>();
template const FixedCase& fixed_case<double>();

}  // namespace scfree::pca
