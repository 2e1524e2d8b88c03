// Molecular dynamics of like Lennard-Jones atoms in a periodic box. The potential is truncated and
// not shifted.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <scfree/mesh.hpp>
#include <scfree/runtime.hpp>

namespace scfree::moldyn {

/// In any consistent units, which are then those of all values here. The defaults are for reduced
/// units.
struct Settings {
  std::array<double, 3> box{};
  double cutoff = 2.5;
  double dt = 0.005;
  /// Neighbour lists reach this much beyond the cutoff, and last until an atom has moved half as
  /// far. It changes the speed, and not the forces.
  double skin = 0.4;
  double epsilon = 1;
  double sigma = 1;
  double mass = 1;

  /// The units of speed and time in which epsilon, sigma and the mass are 1.
  double reduced_speed() const { return std::sqrt(epsilon / mass); }
  double reduced_time() const { return sigma / reduced_speed(); }
};

/// Totals over all atoms.
struct Energies {
  double potential = 0;
  double kinetic = 0;
  double virial = 0;  ///< The sum of r·f over pairs.

  double total() const { return potential + kinetic; }
};

/// Velocity Verlet. `T` is `float` or `double`, and holds reduced units, so that no choice of units
/// costs range or digits. Everything here is collective.
template <class T>
class Simulation {
 public:
  /// There are 3 positions for each atom, which may lie outside the box, and as many velocities or
  /// none. Throws `InputError` if the box is under twice the cutoff, or two atoms coincide.
  Simulation(Runtime& runtime, std::span<const double> positions,
             std::span<const double> velocities, const Settings& settings);

  /// Throws `InputError` if the motion becomes unstable.
  void advance(Index steps);
  Energies energies() const;
  /// Of the closest two atoms at the start; infinite if none are within the lists' reach.
  double first_least_distance() const { return first_least_distance_; }
  /// How often the neighbour lists have been built.
  Index builds() const { return builds_; }

  /// Unwrapped: each goes on from its place in `first_positions`, those that it was made with.
  std::vector<double> positions(std::span<const double> first_positions) const;
  std::vector<double> velocities() const;

 private:
  struct Pairs {
    double potential = 0;
    double virial = 0;
    T min_squared_distance;
  };

  void connect();
  void compute_forces();
  /// Adds `kick` times the force to each velocity, and then moves on for `dt`.
  void kick_and_drift(double kick, double dt);
  Pairs measure_pairs() const;
  [[noreturn]] void refuse_coincidence(std::span<const double> positions) const;

  Settings given_;
  Settings settings_;  // The same in reduced units.
  Particles atoms_;
  Nodes<T, 4> position_;  // The fourth makes a row one aligned load.
  Nodes<T, 3> velocity_;
  Nodes<T, 3> force_;
  Nodes<T, 3> drift_;  // Since the lists were built.
  bool lists_are_new_ = true;
  Index builds_ = 0;
  Index steps_ = 0;
  double kinetic_ = 0;
  double first_least_distance_ = 0;
};

/// Normally distributed, with no net momentum, and at exactly `temperature` over 3(n - 1) degrees
/// of freedom. It is kT over the mass.
std::vector<double> thermal_velocities(Index atoms, double temperature, std::uint64_t seed);

}  // namespace scfree::moldyn
