// Velocity Verlet over all pairs, serially and with no lists.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "solvers/moldyn/moldyn.hpp"

namespace scfree::test {

struct AllPairs {
  moldyn::Settings settings;
  std::vector<double> positions;
  std::vector<double> velocities;
  std::vector<double> forces{};
  moldyn::Energies energies{};

  void evaluate() {
    forces.assign(positions.size(), 0);
    energies = {};
    for (std::size_t a = 0; a < positions.size(); a += 3) {
      for (std::size_t b = 0; b < a; b += 3) add_pair(a, b);
    }
  }

  void advance(int steps) {
    evaluate();
    for (int step = 0; step < steps; ++step) {
      half_kick();
      for (std::size_t i = 0; i < positions.size(); ++i)
        positions[i] += settings.dt * velocities[i];
      evaluate();
      half_kick();
    }
    for (const double velocity : velocities) energies.kinetic += velocity * velocity / 2;
  }

  void half_kick() {
    for (std::size_t i = 0; i < forces.size(); ++i) velocities[i] += settings.dt / 2 * forces[i];
  }

  void add_pair(std::size_t a, std::size_t b) {
    std::array<double, 3> apart{};
    double squared = 0;
    for (int axis = 0; axis < 3; ++axis) {
      apart[axis] = positions[a + axis] - positions[b + axis];
      apart[axis] -= settings.box[axis] * std::round(apart[axis] / settings.box[axis]);
      squared += apart[axis] * apart[axis];
    }
    if (squared >= settings.cutoff * settings.cutoff) return;
    const double attraction = std::pow(squared, -3);
    const double repulsion = attraction * attraction;
    const double virial = 48 * repulsion - 24 * attraction;
    energies.potential += 4 * (repulsion - attraction);
    energies.virial += virial;
    for (int axis = 0; axis < 3; ++axis) {
      forces[a + axis] += virial * apart[axis] / squared;
      forces[b + axis] -= virial * apart[axis] / squared;
    }
  }
};

}  // namespace scfree::test
