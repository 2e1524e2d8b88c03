#include <scfree/sweep.hpp>

#include "solvers/stencils/stencils.hpp"

namespace scfree::stencils {

SCFREE_CONSTANT(float, ambient, 80);

// `warming` is the time step over a cell's heat capacity; `sideways` and `upward` are conductances.
SCFREE_STENCIL(warm, (Field<real> t, In<real> power, real warming, real sideways, real upward), {
  const Real around = t(-1, 0) + t(1, 0) + t(0, -1) + t(0, 1);
  const Real flow = power(0, 0) + (around - 4 * t(0, 0)) * sideways + (ambient - t(0, 0)) * upward;
  next(t) = t(0, 0) + warming * flow;
});

template <class T>
void hotspot(Runtime& runtime, Grid<T>& temperature, const Grid<T>& power, Index steps) {
  // In metres, seconds, joules and kelvins.
  constexpr double side = 0.016;
  constexpr double thickness = 0.0005;
  constexpr double conductivity = 100;
  constexpr double specific_heat = 0.5 * 1.75e6;
  constexpr double time_step = 1.4583333e-7;
  const double width = side / static_cast<double>(temperature.extents().front());
  const double area = width * width;
  sweep(runtime, warm, {.steps = steps, .boundary = Boundary::clamp}, temperature, power,
        time_step / (specific_heat * thickness * area), 2 * conductivity * thickness,
        conductivity * area / thickness);
}

template void hotspot(Runtime&, Grid<float>&, const Grid<float>&, Index);
template void hotspot(Runtime&, Grid<double>&, const Grid<double>&, Index);

}  // namespace scfree::stencils
