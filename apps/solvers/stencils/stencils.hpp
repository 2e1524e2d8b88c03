// The solvers on grids. `T` is `float` or `double`.
#pragma once

#include <functional>
#include <optional>

#include <scfree/grid.hpp>
#include <scfree/runtime.hpp>
#include <scfree/sweep_options.hpp>

namespace scfree::stencils {

struct Relaxation {
  Index steps = 0;
  double residual =
      0;  ///< The largest change in the last step; infinite once a value has overflowed.
  bool converged = false;
};

struct JacobiSettings {
  Index steps = 1;
  Boundary boundary = Boundary::fixed;
  /// Stops early, once the residual is no larger.
  std::optional<double> tolerance{};
  /// Called whenever the residual has been measured.
  std::function<void(const Relaxation&)> on_progress{};
};

/// Gives each cell of a 2-D grid the mean of its four neighbours, step after step.
template <class T>
Relaxation jacobi(Runtime& runtime, Grid<T>& grid, const JacobiSettings& settings);

/// Explicit steps of the heat equation on a 3-D grid: u + alpha (the sum of 6 neighbours - 6 u).
template <class T>
void heat(Runtime& runtime, Grid<T>& grid, Index steps, Boundary boundary, double alpha);

/// The model fixes the chip's size and the time step. With more cells a side than this, a step
/// moves more than a quarter of the difference between two neighbours, and errors grow.
inline constexpr Index finest_stable_chip = 1385;

/// Steps of Rodinia's thermal model of a chip, on square grids.
template <class T>
void hotspot(Runtime& runtime, Grid<T>& temperature, const Grid<T>& power, Index steps);

/// Replaces each cell of a 2-D grid by the magnitude of its Sobel gradient.
template <class T>
void sobel(Runtime& runtime, Grid<T>& image);

struct ValueRange {
  double least;
  double greatest;
  bool finite;  ///< Whether every value is.
};

template <class T>
ValueRange value_range(Runtime& runtime, const Grid<T>& grid);

}  // namespace scfree::stencils
