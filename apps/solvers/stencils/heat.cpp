#include <scfree/sweep.hpp>

#include "solvers/stencils/stencils.hpp"

namespace scfree::stencils {

SCFREE_STENCIL(conduct, (Field<real> u, real alpha), {
  const Real around =
      u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1);
  next(u) = u(0, 0, 0) + alpha * (around - 6 * u(0, 0, 0));
});

template <class T>
void heat(Runtime& runtime, Grid<T>& grid, Index steps, Boundary boundary, double alpha) {
  sweep(runtime, conduct, {.steps = steps, .boundary = boundary}, grid, alpha);
}

template void heat(Runtime&, Grid<float>&, Index, Boundary, double);
template void heat(Runtime&, Grid<double>&, Index, Boundary, double);

}  // namespace scfree::stencils
