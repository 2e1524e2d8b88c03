#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "solvers/euler/scheme.hpp"

namespace scfree::euler::reference {
namespace {

/// In 2-D the third component of every vector stays 0.
template <class Real>
class Solver {
 public:
  Solver(const Dual& dual, const Options& options) : dual_(dual), options_(options) {
    const double angle = options.degrees * std::numbers::pi / 180;
    along_[0] = lift_[dual.dimensions - 1] = std::cos(angle);
    along_[dual.dimensions - 1] = std::sin(angle);
    lift_[0] = -std::sin(angle);
    State state{1};
    for (int d = 0; d < 3; ++d) state[1 + d] = options.mach * along_[d];
    state[energy] = free_pressure / (heat_ratio - 1) + options.mach * options.mach / 2;
    free_ = gas_of(state);

    const std::vector<double> sheltered = sheltered_areas(dual);
    nodes_.resize(dual.node_count());
    for (Index i = 0; i < dual.node_count(); ++i) {
      nodes_[i].gas = free_;
      nodes_[i].wall = row(dual.wall_areas, i);
      nodes_[i].far_field = row(dual.far_field_areas, i);
      nodes_[i].sheltered_area = sheltered[i];
    }
    for (const int end : dual.ends) ++nodes_[end].degree;
  }

  Solution run() {
    Solution solution;
    double first = 0;
    while (!solution.converged && std::ssize(solution.residuals) < options_.max_iterations) {
      const Totals totals = step();
      // The count of nodes, which would make this root a mean, cancels in the ratio.
      const double residual = std::sqrt(totals.squared_rates);
      if (solution.residuals.empty()) {
        const double rounding = rounding_epsilons * std::numeric_limits<Real>::epsilon();
        first = totals.largest_imbalance <= rounding ? 0 : residual;
      }
      solution.residuals.push_back(first == 0 ? 0 : residual / first);
      solution.converged = solution.residuals.back() <= options_.tolerance;
    }
    report(solution);
    return solution;
  }

 private:
  using Vector = std::array<Real, 3>;
  using State = std::array<Real, 5>;  ///< Density, momentum and total energy, for a unit volume.
  static constexpr int energy = 4;
  static constexpr Real gamma = heat_ratio;

  struct Gas {
    State state;
    State carried;  ///< With total enthalpy in place of energy: what the velocity transports.
    Vector velocity;
    Real pressure;
    Real sound;
  };

  /// What a node's edges add up in a stage.
  struct Sums {
    State outflow;
    State dissipation;
    State differences;
    Real pressure_differences;
    Real radii;
  };

  struct Node {
    Vector wall;
    Vector far_field;
    Real sheltered_area;
    Real degree;
    Gas gas;
    State laplacian;  ///< Of `gas.carried`, a stage ago.
    Real sensor;
    State start;        ///< At the start of the step.
    State dissipation;  ///< Blended over the step's stages.
    Real step;          ///< The time step over the volume.
    Sums sums;
  };

  struct Totals {
    double squared_rates = 0;
    double largest_imbalance = 0;
  };

  static Real dot(const Vector& a, const Vector& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  }

  Vector row(const std::vector<double>& rows, Index index) const {
    const double* const first = &rows[index * dual_.dimensions];
    return {Real(first[0]), Real(first[1]), Real(dual_.dimensions == 3 ? first[2] : 0)};
  }

  static Real pressure_of(const State& state) {
    const Vector momentum{state[1], state[2], state[3]};
    return (gamma - 1) * (state[energy] - dot(momentum, momentum) / (2 * state[0]));
  }

  static Gas gas_of(const State& state) {
    Gas gas{state, state, {}, pressure_of(state), 0};
    gas.carried[energy] += gas.pressure;
    for (int d = 0; d < 3; ++d) gas.velocity[d] = state[1 + d] / state[0];
    gas.sound = std::sqrt(gamma * gas.pressure / state[0]);
    return gas;
  }

  static State flux(const Gas& gas, const Vector& normal) {
    const Real speed = dot(gas.velocity, normal);
    State result;
    for (int k = 0; k < 5; ++k) result[k] = gas.carried[k] * speed;
    for (int d = 0; d < 3; ++d) result[1 + d] += gas.pressure * normal[d];
    return result;
  }

  static Real spectral_radius(const Gas& gas, const Vector& normal) {
    return std::abs(dot(gas.velocity, normal)) + gas.sound * std::sqrt(dot(normal, normal));
  }

  Totals step() {
    Totals totals;
    for (const Stage& stage : stages) {
      for (Index edge = 0; edge < dual_.edge_count(); ++edge) {
        add_edge(nodes_[dual_.ends[2 * edge]], nodes_[dual_.ends[2 * edge + 1]],
                 row(dual_.normals, edge));
      }
      for (Index i = 0; i < dual_.node_count(); ++i) {
        if (dual_.volumes[i] > 0) update(nodes_[i], dual_.volumes[i], stage, totals);
      }
    }
    return totals;
  }

  void add_edge(Node& from, Node& to, const Vector& normal) const {
    const Real least = options_.order == 1 ? first_order_weight : 0;
    const Real second = std::clamp<Real>((from.sensor + to.sensor) / 2, least, max_second_weight);
    const Real fourth = std::max<Real>(0, Real(fourth_weight) - second);
    const Real radius = (spectral_radius(from.gas, normal) + spectral_radius(to.gas, normal)) / 2;
    const State flux_from = flux(from.gas, normal);
    const State flux_to = flux(to.gas, normal);
    for (int k = 0; k < 5; ++k) {
      const Real central = (flux_from[k] + flux_to[k]) / 2;
      const Real difference = to.gas.carried[k] - from.gas.carried[k];
      const Real dissipation =
          radius * (fourth * (to.laplacian[k] - from.laplacian[k]) - second * difference);
      from.sums.outflow[k] += central;
      to.sums.outflow[k] -= central;
      from.sums.dissipation[k] += dissipation;
      to.sums.dissipation[k] -= dissipation;
      from.sums.differences[k] += difference;
      to.sums.differences[k] -= difference;
    }
    from.sums.pressure_differences += to.gas.pressure - from.gas.pressure;
    to.sums.pressure_differences -= to.gas.pressure - from.gas.pressure;
    from.sums.radii += radius * (1 + Real(shock_caution) * second);
    to.sums.radii += radius * (1 + Real(shock_caution) * second);
  }

  /// Roe's flux between a node and the free stream: the node's own, plus the waves that enter.
  State far_field_flux(const Gas& gas, const Vector& normal) const {
    const Real area = std::sqrt(dot(normal, normal));
    if (area == 0) return {};
    const Real density = std::sqrt(gas.state[0]);
    const Real free_share = 1 / (1 + density);
    const Real enthalpy =
        std::lerp(gas.carried[energy] / gas.state[0], free_.carried[energy], free_share);
    Vector unit;
    Vector velocity;
    for (int d = 0; d < 3; ++d) {
      unit[d] = normal[d] / area;
      velocity[d] = std::lerp(gas.velocity[d], free_.velocity[d], free_share);
    }
    const Real sound = std::sqrt((gamma - 1) * (enthalpy - dot(velocity, velocity) / 2));
    const Real speed = dot(velocity, unit);
    const Real pressure_jump = free_.pressure - gas.pressure;
    const Real speed_jump = dot(free_.velocity, unit) - dot(gas.velocity, unit);

    // The whole jump moves with the gas, and the two sound waves then make up their difference.
    const Real inflow = std::min<Real>(speed, 0);
    State result = flux(gas, normal);
    for (int k = 0; k < 5; ++k) result[k] += area * inflow * (free_.state[k] - gas.state[k]);
    for (const Real wave : {sound, -sound}) {
      const Real strength = (pressure_jump + density * wave * speed_jump) / (2 * sound * sound);
      const Real mass = area * (std::min<Real>(speed + wave, 0) - inflow) * strength;
      result[0] += mass;
      for (int d = 0; d < 3; ++d) result[1 + d] += mass * (velocity[d] + wave * unit[d]);
      result[energy] += mass * (enthalpy + wave * speed);
    }
    return result;
  }

  /// Pressure is concave in the state, so a share of a change loses at most that share of it.
  static State add_keeping_positive(const State& start, const State& change) {
    const auto plus = [&](Real share) {
      State sum;
      for (int k = 0; k < 5; ++k) sum[k] = start[k] + share * change[k];
      return sum;
    };
    const Real most = max_loss;
    const Real share = most / std::max(most, -change[0] / start[0]);
    return plus(share * most / std::max(most, 1 - pressure_of(plus(share)) / pressure_of(start)));
  }

  void update(Node& node, double volume, const Stage& stage, Totals& totals) const {
    const Gas& gas = node.gas;
    const Sums& sums = node.sums;
    State residual = far_field_flux(gas, node.far_field);
    for (int d = 0; d < 3; ++d) residual[1 + d] += gas.pressure * node.wall[d];
    for (int k = 0; k < 5; ++k) {
      node.dissipation[k] =
          Real(1 - stage.renewal) * node.dissipation[k] + Real(stage.renewal) * sums.dissipation[k];
      residual[k] += sums.outflow[k] + node.dissipation[k];
    }
    if (&stage == stages.data()) {
      const Real radii = sums.radii + spectral_radius(gas, node.wall) +
                         spectral_radius(gas, node.far_field) - gas.sound * node.sheltered_area;
      node.start = gas.state;
      node.step = Real(step_length) / radii;
      totals.squared_rates += (residual[0] / volume) * (residual[0] / volume);
      totals.largest_imbalance =
          std::max<double>(totals.largest_imbalance, std::abs(residual[0]) / radii);
    }

    // Four neighbours, as on a square grid, give the plain sum of second differences.
    for (int k = 0; k < 5; ++k) node.laplacian[k] = 4 / node.degree * sums.differences[k];
    const Real sensor = Real(sensor_gain) * std::abs(sums.pressure_differences) /
                        (sums.pressure_differences + 2 * node.degree * gas.pressure);
    node.sensor += Real(sensor_renewal) * (sensor - node.sensor);

    State change;
    for (int k = 0; k < 5; ++k) change[k] = -Real(stage.advance) * node.step * residual[k];
    node.gas = gas_of(add_keeping_positive(node.start, change));
    node.sums = {};
  }

  void report(Solution& solution) const {
    const double dynamic_pressure = options_.mach * options_.mach / 2;
    for (const Node& node : nodes_) {
      solution.flow.density.push_back(node.gas.state[0]);
      solution.flow.pressure.push_back(node.gas.pressure);
      const double coefficient = (node.gas.pressure - free_.pressure) / dynamic_pressure;
      for (int d = 0; d < dual_.dimensions; ++d) {
        solution.flow.velocity.push_back(node.gas.velocity[d]);
        solution.cl += coefficient * node.wall[d] * lift_[d];
        solution.cd += coefficient * node.wall[d] * along_[d];
      }
    }
  }

  const Dual& dual_;
  Options options_;
  std::array<double, 3> along_{};
  std::array<double, 3> lift_{};
  Gas free_;
  std::vector<Node> nodes_;
};

}  // namespace

template <class Real>
Solution solve(const Dual& dual, const Options& options) {
  return Solver<Real>(dual, options).run();
}

template Solution solve<float>(const Dual&, const Options&);
template Solution solve<double>(const Dual&, const Options&);

}  // namespace scfree::euler::reference
