// The scheme of euler/scheme.hpp in plain serial loops.
#pragma once

#include <vector>

#include "solvers/euler/dual.hpp"
#include "solvers/euler/flow_writer.hpp"

namespace scfree::euler::reference {

struct Options {
  double mach = 0.8;   ///< Positive.
  double degrees = 0;  ///< The angle of attack: from x towards y in 2-D, and towards z in 3-D.
  int order = 2;
  int max_iterations = 10'000;
  double tolerance = 1e-6;
};

struct Solution {
  Flow flow;  ///< A point in no cell keeps the free stream.
  double cl = 0;
  double cd = 0;
  /// For each iteration, the RMS rate of change of density at its start over that of the first.
  /// A flow that is steady from the start has a single 0.
  std::vector<double> residuals;
  bool converged = false;
};

/// Starts from the free stream. `Real` is `float` or `double`.
template <class Real>
Solution solve(const Dual& dual, const Options& options);

}  // namespace scfree::euler::reference
