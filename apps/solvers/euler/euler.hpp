// Steady inviscid flow, on all of a runtime's workers and ranks. scheme.hpp has the method.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <scfree/runtime.hpp>

#include "solvers/euler/dual.hpp"
#include "solvers/euler/flow_writer.hpp"

namespace scfree::euler {

struct Settings {
  double mach = 0.8;
  double degrees = 0;  ///< The angle of attack: from x towards y in 2-D, and towards z in 3-D.
  int order = 2;
  int max_iterations = 10'000;
  double tolerance = 1e-6;  ///< The residual at which the flow is steady.
  bool f32 = false;

  /// Throws `InputError` for a value that no mesh could be solved with.
  void check() const;
};

struct Solution {
  double cl = 0;  ///< For a reference length, or in 3-D an area, of 1.
  double cd = 0;
  /// For each iteration, the RMS rate of change of density at its start over that of the first.
  /// A flow that is steady from the start has a single 0.
  std::vector<double> residuals;
  bool converged = false;
};

class TimeStepper;

/// One case on one mesh. Everything here is collective.
class Solver {
 public:
  /// Plans the loops and sets the free stream. Every rank passes the whole `dual`, and keeps only
  /// its part. Throws as `Settings::check` does.
  Solver(Runtime& runtime, Dual dual, const Settings& settings);
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// Iterates until the settings say stop, and calls `on_progress` after each iteration. Throws
  /// `InputError` if the flow ceases to be finite.
  const Solution& solve(const std::function<void(const Solution&)>& on_progress = {});

  /// The whole flow, on every rank. A point in no cell keeps the free stream.
  Flow flow() const;

 private:
  Settings settings_;
  std::unique_ptr<TimeStepper> stepper_;
  Solution solution_;
  double first_rate_ = 0;  ///< 0 if it was only rounding.
};

}  // namespace scfree::euler
