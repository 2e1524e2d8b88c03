// Turns a problem and its threshold into a cube, a kernel and tolerances.
#pragma once

#include <span>

#include "solvers/coulomb/coulomb.hpp"
#include "solvers/coulomb/gaussian_sum.hpp"

namespace scfree::coulomb {

/// How much each omission may change the potential at a point.
struct Tolerances {
  double density = 0;    ///< The wavelets that a leaf of the density lacks.
  double potential = 0;  ///< Those that a leaf of the potential lacks.
  double target = 0;     ///< What one source's wavelets would add to a box that is no target.
  double term = 0;       ///< One term of one task.
  double rank = 0;       ///< What a low rank leaves out of one matrix of such a term.
};

struct Plan {
  Cube cube;
  GaussianSum kernel;
  Tolerances tolerances;
};

/// Throws `InputError` for values out of range, and for a problem that f64 cannot resolve.
Plan make_plan(std::span<const Centre> centres, std::span<const Point> probes,
               const Settings& settings);

}  // namespace scfree::coulomb
