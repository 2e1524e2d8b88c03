// The numbers that define the scheme: central fluxes with the scalar dissipation of Jameson,
// Schmidt and Turkel, marched to a steady state in local time steps of four stages.
//
// A stage is one loop over the edges and one over the nodes. The dissipation needs each node's
// Laplacian and pressure sensor, and takes those that the stage before has summed, which saves a
// second pair of loops and leaves the steady state as it is.
#pragma once

#include <array>
#include <vector>

#include "solvers/euler/dual.hpp"

namespace scfree::euler {

inline constexpr double heat_ratio = 1.4;
/// The free stream's density is 1, so its speed of sound is 1 too, and its speed the Mach number.
inline constexpr double free_pressure = 1 / heat_ratio;

struct Stage {
  double advance;  ///< The share of the time step, from the state at the step's start.
  double renewal;  ///< The share of the dissipation that is evaluated anew.
};

/// Fitted by Fourier analysis, with the lagged Laplacian, for the longest step that is stable on
/// rectangles of any aspect ratio. Textbook coefficients are unstable there in supersonic flow.
inline constexpr std::array<Stage, 4> stages{
    {{0.372, 1}, {0.271, 0.081}, {0.548, 0.17}, {1, 0.117}}};

/// A node's step is this times its volume, over the sum of its faces' spectral radii. In 1-D that
/// is twice the Courant number, and the stages are stable up to 5.54.
inline constexpr double step_length = 5.5;
/// Shortens steps at shocks: a radius counts 1 + this times its second difference's weight.
inline constexpr double shock_caution = 2;
/// A stage takes no more than this share off the density or pressure at the step's start.
inline constexpr double max_loss = 0.3;

/// A node's sensor is this times |Σ(p' − p)| / Σ(p' + p), over its neighbours' pressures p'. At 1,
/// bow shocks on coarse meshes never come to rest.
inline constexpr double sensor_gain = 2;
/// How far a sensor moves to its new value in a stage, which keeps its lag from shaking a shock.
inline constexpr double sensor_renewal = 0.1;

/// The weight of an edge's second difference is the mean of its ends' sensors, within these bounds.
/// The lower is for first order; at second order it is 0.
inline constexpr double first_order_weight = 0.125;
inline constexpr double max_second_weight = 0.5;
/// That of its fourth difference is what the former leaves of this.
inline constexpr double fourth_weight = 0.02;

/// The first residual is only rounding if no node's mass flux is above this many epsilons of the
/// sum of its spectral radii.
inline constexpr double rounding_epsilons = 16;

/// For each node, how much of its edges' summed area a sound wave misses, whatever its direction.
/// The speed of sound times this comes off the sum of spectral radii, which lengthens the steps
/// of round cells and leaves those of thin ones.
std::vector<double> sheltered_areas(const Dual& dual);

}  // namespace scfree::euler
