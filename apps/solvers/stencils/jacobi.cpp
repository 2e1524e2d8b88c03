#include <algorithm>
#include <cmath>

#include <scfree/sweep.hpp>

#include "solvers/algebra/elementary.hpp"
#include "solvers/stencils/stencils.hpp"

namespace scfree::stencils {

SCFREE_STENCIL(relax, (Field<real> u, Max<real> residual), {
  next(u) = (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1)) / 4;
  emit(residual, 0, abs(next(u) - u(0, 0)));
});

namespace {

/// The steps until the residual is next measured. Measuring each would forgo time blocking, so this
/// goes half of the way that the last rate of decay predicts. That rate usually slows.
Index next_batch(const Relaxation& before, const Relaxation& now, double tolerance) {
  const auto last = static_cast<double>(now.steps - before.steps);
  const double decay = algebra::logarithm(before.residual / now.residual) / last;
  // A residual near the values' rounding error may stand still for some steps.
  const double predicted =
      decay > 0 ? algebra::logarithm(now.residual / tolerance) / decay : 4 * last;
  return static_cast<Index>(std::clamp(predicted / 2, 1.0, std::min(2 * last, 1024.0)));
}

}  // namespace

template <class T>
Relaxation jacobi(Runtime& runtime, Grid<T>& grid, const JacobiSettings& settings) {
  Relaxation now;
  for (Index batch = settings.tolerance ? 1 : settings.steps; now.steps < settings.steps;) {
    const Relaxation before = now;
    const Index steps = std::min(batch, settings.steps - now.steps);
    T residual = 0;
    sweep(runtime, relax, {.steps = steps, .boundary = settings.boundary}, grid, residual);
    now = {now.steps + steps, residual, settings.tolerance && residual <= *settings.tolerance};
    if (settings.on_progress) settings.on_progress(now);
    if (!settings.tolerance || now.converged || std::isinf(residual)) break;
    batch = next_batch(before, now, *settings.tolerance);
  }
  return now;
}

template Relaxation jacobi(Runtime&, Grid<float>&, const JacobiSettings&);
template Relaxation jacobi(Runtime&, Grid<double>&, const JacobiSettings&);

}  // namespace scfree::stencils
