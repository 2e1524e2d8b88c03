// The Coulomb potential and energy of Gaussian charges, by a multiresolution operator.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <scfree/runtime.hpp>

#include "solvers/coulomb/box.hpp"

namespace scfree::coulomb {

inline constexpr int min_order = 4;
inline constexpr int max_order = 20;
inline constexpr double min_threshold = 1e-10;
inline constexpr double max_threshold = 1e-2;
/// Within these, no power of a length that the solver takes leaves the range of f64.
inline constexpr double min_exponent = 1e-30;
inline constexpr double max_exponent = 1e30;
inline constexpr int max_centres = 10'000;

/// The density charge (exponent / π)^1.5 exp(−exponent r²).
struct Centre {
  Point position{};
  double charge = 1;
  double exponent = 1;
};

struct Settings {
  int order = 10;           ///< Polynomials along each axis of a box.
  double threshold = 1e-6;  ///< The absolute error to aim for, in the energy and any potential.
  bool rank_reduction = true;
  std::function<void(std::string_view phase)> on_phase{};
};

/// This rank's time in each phase.
struct Seconds {
  double project = 0;
  double compress = 0;  ///< With truncation.
  double operators = 0;
  double apply = 0;
  double reconstruct = 0;
  double evaluate = 0;
};

/// Counts are over all ranks.
struct Result {
  double energy = 0;  ///< ∬ρρ/r, with no factor ½.
  std::vector<double> potentials{};
  std::vector<int> probe_levels{};  ///< Of the potential's leaf at each probe.
  Index density_nodes = 0;
  Index potential_nodes = 0;
  int depth = 0;  ///< The level of the potential's smallest leaves.
  int terms = 0;  ///< The Gaussians that stand for 1/r.
  Index tasks = 0;
  Index applied_terms = 0;  ///< Over all tasks.
  Seconds seconds{};
};

/// Below this threshold the boxes of `order` would be too many.
double min_threshold_at(int order);

/// Throws `InputError` for values out of range, and for a problem that is too large or that f64
/// cannot resolve. Collective: every rank passes the same arguments, and gets the result.
Result solve(Runtime& runtime, std::span<const Centre> centres, std::span<const Point> probes,
             const Settings& settings);

/// A stack of rings like benzene's, each of 6 sharp centres inside 6 soft ones.
std::vector<Centre> example_molecule(int centres);

}  // namespace scfree::coulomb
