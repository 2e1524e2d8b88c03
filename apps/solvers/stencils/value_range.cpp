#include <limits>

#include <scfree/sweep.hpp>

#include "solvers/stencils/stencils.hpp"

namespace scfree::stencils {

SCFREE_STENCIL(survey, (In<real> u, Min<real> least, Max<real> greatest, Max<int> not_finite), {
  emit(least, 0, u());
  emit(greatest, 0, u());
  emit(not_finite, 0, !(abs(u()) < INFINITY));
});

template <class T>
ValueRange value_range(Runtime& runtime, const Grid<T>& grid) {
  T least = std::numeric_limits<T>::infinity();
  T greatest = -least;
  int not_finite = 0;
  sweep(runtime, survey, {}, grid, least, greatest, not_finite);
  return {least, greatest, not_finite == 0};
}

template ValueRange value_range(Runtime&, const Grid<float>&);
template ValueRange value_range(Runtime&, const Grid<double>&);

}  // namespace scfree::stencils
