// A flow on a planned mesh, and its time steps.
#pragma once

#include <memory>

#include "solvers/euler/euler.hpp"

namespace scfree::euler {

struct StepTotals {
  /// The root of the summed squared rates of change of density at the step's start, in a unit that
  /// stays the same from step to step.
  double rate = 0;
  /// The largest mass flux out of a node then, over the sum of its spectral radii.
  double imbalance = 0;
  /// On the walls at the step's end: along the free stream, and across it.
  double drag = 0;
  double lift = 0;
};

/// Hides the precision and the dimensions, which are part of the loops' types.
class TimeStepper {
 public:
  virtual ~TimeStepper() = default;
  virtual StepTotals step() = 0;
  virtual Flow flow() const = 0;
};

/// Starts from the free stream, and keeps no reference to `dual`.
std::unique_ptr<TimeStepper> plan_stepper(Runtime& runtime, const Dual& dual,
                                          const Settings& settings);

}  // namespace scfree::euler
