// The two loops of a stage of the scheme, in 2-D and 3-D. A state is the density, the momentum and
// the total energy of a unit volume, and so has two values more than a vector.
#pragma once

#include <scfree/function.hpp>

#include "solvers/euler/scheme.hpp"

namespace scfree::euler::stage {

// A double constant would shut out devices without f64, so the scheme's constants that a float
// cannot hold exactly are arguments.
SCFREE_CONSTANT(float, step_length, euler::step_length);
SCFREE_CONSTANT(float, shock_caution, euler::shock_caution);
SCFREE_CONSTANT(float, sensor_gain, euler::sensor_gain);
SCFREE_CONSTANT(float, max_second_weight, euler::max_second_weight);

// A node's `gas` is all that its edges read. It ends with two states: what the velocity carries,
// which has total enthalpy in place of energy, and the Laplacian of that a stage ago.
SCFREE_CONSTANT(int, gas_pressure, 0);
SCFREE_CONSTANT(int, gas_sound, 1);
SCFREE_CONSTANT(int, gas_inverse_density, 2);
SCFREE_CONSTANT(int, gas_sensor, 3);
SCFREE_CONSTANT(int, gas_carried, 4);
constexpr int gas_columns(int dimensions) { return gas_carried + 2 * (dimensions + 2); }

// Its `sums` are what they add up. They end with three states: the central outflow, the differences
// of what is carried, and the dissipation, which is blended over the stages of a step.
SCFREE_CONSTANT(int, sums_pressure, 0);
SCFREE_CONSTANT(int, sums_radii, 1);
SCFREE_CONSTANT(int, sums_outflow, 2);
constexpr int sums_columns(int dimensions) { return sums_outflow + 3 * (dimensions + 2); }

// Its `shape` ends with the area vectors of its wall and of its far field. A point in no cell has
// only zeros.
SCFREE_CONSTANT(int, shape_inverse_volume, 0);
SCFREE_CONSTANT(int, shape_inverse_degree, 1);
SCFREE_CONSTANT(int, shape_unsheltered, 2);  // Both boundary areas, less the sheltered one.
SCFREE_CONSTANT(int, shape_wall, 3);
constexpr int shape_columns(int dimensions) { return shape_wall + 2 * dimensions; }

// Its `start` is set by the first stage of a step, and ends with the state then.
SCFREE_CONSTANT(int, start_step, 0);  // The time step over the volume.
SCFREE_CONSTANT(int, start_pressure, 1);
SCFREE_CONSTANT(int, start_state, 2);
constexpr int start_columns(int dimensions) { return start_state + dimensions + 2; }

// The keys of a step's totals. The force on the walls is that along x, and along the last axis.
SCFREE_CONSTANT(int, total_squared_rates, 0);
SCFREE_CONSTANT(int, total_forward_force, 1);
SCFREE_CONSTANT(int, total_upward_force, 2);
inline constexpr int total_keys = 3;

// clang-format off
// Adds to the node that `normal` points to. The opposite edge has the same fluxes with the other
// sign, bit for bit, so the scheme conserves.
SCFREE_LANE_FUNCTION(add_edge,
                     (Ends<real> gas, In<real> normal, Into<real> sums, real min_second_weight,
                      real max_fourth_weight, real renewal), {
  const int dimensions = columns(normal);
  const int values = dimensions + 2;
  const int gas_laplacian = gas_carried + values;
  const int sums_differences = sums_outflow + values;
  const int sums_dissipation = sums_differences + values;

  Real squared_area = normal[0] * normal[0];
  Real speed_from = gas[0][gas_carried + 1] * normal[0];
  Real speed_to = gas[1][gas_carried + 1] * normal[0];
  for (int d = 1; d < dimensions; ++d) {
    squared_area += normal[d] * normal[d];
    speed_from += gas[0][gas_carried + 1 + d] * normal[d];
    speed_to += gas[1][gas_carried + 1 + d] * normal[d];
  }
  speed_from *= gas[0][gas_inverse_density];
  speed_to *= gas[1][gas_inverse_density];
  const Real sounds = gas[0][gas_sound] + gas[1][gas_sound];
  const Real radius = 0.5f * (abs(speed_from) + abs(speed_to) + sounds * sqrt(squared_area));
  const Real sensor = 0.5f * (gas[0][gas_sensor] + gas[1][gas_sensor]);
  const Real second = clamp(sensor, min_second_weight, (real)max_second_weight);
  const Real fourth = max(max_fourth_weight - second, (real)0);

  sums[sums_pressure] += gas[0][gas_pressure] - gas[1][gas_pressure];
  sums[sums_radii] += radius * (1 + (real)shock_caution * second);

  const Real pressures = gas[0][gas_pressure] + gas[1][gas_pressure];
  const Real renewed_radius = renewal * radius;
  for (int k = 0; k < values; ++k) {
    Real fluxes = gas[0][gas_carried + k] * speed_from + gas[1][gas_carried + k] * speed_to;
    if (k > 0 && k <= dimensions) fluxes += pressures * normal[k - 1];
    const Real difference = gas[0][gas_carried + k] - gas[1][gas_carried + k];
    const Real third = gas[0][gas_laplacian + k] - gas[1][gas_laplacian + k];
    sums[sums_outflow + k] += -0.5f * fluxes;
    sums[sums_differences + k] += difference;
    sums[sums_dissipation + k] += renewed_radius * (fourth * third - second * difference);
  }
});

// Not on lanes: few nodes have a far field or need limiting, and branches spare the others that.
// `retention` is the share of the dissipation that the next stage keeps. The free stream has the
// density 1 and the pressure 1 / `gamma`.
SCFREE_FUNCTION(update_node,
                (In<real> shape, InOut<real> gas, InOut<real> sums, InOut<real> start,
                 real gamma, real loss_limit, real sensor_share, real free_forward,
                 real free_upward, real advance, real retention, int is_first, int is_last,
                 Sum<real> totals, Max<real> imbalance), {
  if (shape[shape_inverse_volume] == 0) return;
  const int values = columns(start) - start_state;
  const int dimensions = values - 2;
  const int energy = values - 1;
  const int gas_laplacian = gas_carried + values;
  const int sums_differences = sums_outflow + values;
  const int sums_dissipation = sums_differences + values;
  const int shape_far_field = shape_wall + dimensions;
  const real pressure = gas[gas_pressure];

  real residual[5];
  for (int k = 0; k < values; ++k)
    residual[k] = sums[sums_outflow + k] + sums[sums_dissipation + k];
  real wall_flow = 0;
  real far_flow = 0;
  real squared_far_area = 0;
  for (int d = 0; d < dimensions; ++d) {
    residual[1 + d] += pressure * (shape[shape_wall + d] + shape[shape_far_field + d]);
    wall_flow += gas[gas_carried + 1 + d] * shape[shape_wall + d];
    far_flow += gas[gas_carried + 1 + d] * shape[shape_far_field + d];
    squared_far_area += shape[shape_far_field + d] * shape[shape_far_field + d];
  }

  // Roe's flux between the node and the free stream: the node's own, plus the waves that enter.
  if (squared_far_area > 0) {
    const real area = sqrt(squared_far_area);
    const real density = sqrt(gas[gas_carried]);
    const real free_share = 1 / (1 + density);
    const real own_share = (1 - free_share) * gas[gas_inverse_density];
    real outside[5] = {1, free_forward, 0, 0, 0};
    outside[dimensions] = free_upward;
    outside[energy] =
        1 / (gamma - 1) + (free_forward * free_forward + free_upward * free_upward) / 2;
    const real enthalpy = own_share * gas[gas_carried + energy] + free_share * outside[energy];
    real unit[3];
    real velocity[3];
    real squared_speed = 0;
    real speed = 0;
    real speed_jump = -far_flow * gas[gas_inverse_density] / area;
    for (int d = 0; d < dimensions; ++d) {
      unit[d] = shape[shape_far_field + d] / area;
      velocity[d] = own_share * gas[gas_carried + 1 + d] + free_share * outside[1 + d];
      squared_speed += velocity[d] * velocity[d];
      speed += velocity[d] * unit[d];
      speed_jump += outside[1 + d] * unit[d];
    }
    const real sound = sqrt((gamma - 1) * (enthalpy - squared_speed / 2));
    const real pressure_jump = 1 / gamma - pressure;

    // The whole jump moves with the gas, and the two sound waves then make up their difference.
    const real inflow = min(speed, (real)0);
    for (int k = 0; k < values; ++k) {
      residual[k] += gas[gas_carried + k] * gas[gas_inverse_density] * far_flow +
                     area * inflow * (outside[k] - gas[gas_carried + k]);
    }
    residual[energy] -= area * inflow * pressure_jump;
    for (int direction = -1; direction <= 1; direction += 2) {
      const real wave = direction * sound;
      const real strength = (pressure_jump + density * wave * speed_jump) / (2 * sound * sound);
      const real mass = area * (min(speed + wave, (real)0) - inflow) * strength;
      residual[0] += mass;
      for (int d = 0; d < dimensions; ++d) residual[1 + d] += mass * (velocity[d] + wave * unit[d]);
      residual[energy] += mass * (enthalpy + wave * speed);
    }
  }

  if (is_first) {
    const real inverse_radii =
        1 / (sums[sums_radii] + gas[gas_sound] * shape[shape_unsheltered] +
             (abs(wall_flow) + abs(far_flow)) * gas[gas_inverse_density]);
    start[start_step] = (real)step_length * inverse_radii;
    start[start_pressure] = pressure;
    for (int k = 0; k < values; ++k) start[start_state + k] = gas[gas_carried + k];
    start[start_state + energy] -= pressure;
    const real rate = residual[0] * shape[shape_inverse_volume];
    emit(totals, total_squared_rates, rate * rate);
    emit(imbalance, 0, abs(residual[0]) * inverse_radii);
  }

  // Four neighbours, as on a square grid, give the plain sum of second differences.
  const real per_neighbour = shape[shape_inverse_degree];
  for (int k = 0; k < values; ++k) {
    gas[gas_laplacian + k] = 4 * per_neighbour * sums[sums_differences + k];
    sums[sums_outflow + k] = 0;
    sums[sums_differences + k] = 0;
    sums[sums_dissipation + k] *= retention;
  }
  const real excess = per_neighbour * sums[sums_pressure];
  const real sensor = (real)sensor_gain * abs(excess) / (excess + 2 * pressure);
  gas[gas_sensor] += sensor_share * (sensor - gas[gas_sensor]);
  sums[sums_pressure] = 0;
  sums[sums_radii] = 0;

  // Pressure is concave in the state, so a share of a change loses at most that share of it, and
  // a second attempt is enough.
  real step = advance * start[start_step];
  const real max_density = loss_limit * start[start_state];
  const real max_pressure = loss_limit * start[start_pressure];
  if (step * residual[0] > max_density) step = max_density / residual[0];
  for (int attempt = 0; attempt < 2; ++attempt) {
    for (int k = 0; k < values; ++k)
      gas[gas_carried + k] = start[start_state + k] - step * residual[k];
    gas[gas_inverse_density] = 1 / gas[gas_carried];
    real squared_momentum = 0;
    for (int d = 1; d <= dimensions; ++d)
      squared_momentum += gas[gas_carried + d] * gas[gas_carried + d];
    const real kinetic = squared_momentum / 2 * gas[gas_inverse_density];
    gas[gas_pressure] = (gamma - 1) * (gas[gas_carried + energy] - kinetic);
    const real loss = start[start_pressure] - gas[gas_pressure];
    if (loss <= max_pressure) break;
    step *= max_pressure / loss;
  }
  gas[gas_carried + energy] += gas[gas_pressure];
  gas[gas_sound] = sqrt(gamma * gas[gas_pressure] * gas[gas_inverse_density]);

  // Nodes off the walls emit too, so that a pressure that is not finite shows in the force.
  if (is_last) {
    const real push = gas[gas_pressure] - 1 / gamma;
    emit(totals, total_forward_force, push * shape[shape_wall]);
    emit(totals, total_upward_force, push * shape[shape_wall + dimensions - 1]);
  }
});
// clang-format on

}  // namespace scfree::euler::stage
