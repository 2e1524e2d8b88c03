#include <scfree/sweep.hpp>

#include "solvers/stencils/stencils.hpp"

namespace scfree::stencils {

SCFREE_STENCIL(find_edges, (Field<real> p), {
  const Real across = (p(-1, 1) + 2 * p(0, 1) + p(1, 1)) - (p(-1, -1) + 2 * p(0, -1) + p(1, -1));
  const Real down = (p(1, -1) + 2 * p(1, 0) + p(1, 1)) - (p(-1, -1) + 2 * p(-1, 0) + p(-1, 1));
  next(p) = sqrt(across * across + down * down);
});

template <class T>
void sobel(Runtime& runtime, Grid<T>& image) {
  sweep(runtime, find_edges, {.boundary = Boundary::clamp}, image);
}

template void sobel(Runtime&, Grid<float>&);
template void sobel(Runtime&, Grid<double>&);

}  // namespace scfree::stencils
