#include <cmath>
#include <numbers>

#include "solvers/coulomb/coulomb.hpp"

namespace scfree::coulomb {

std::vector<Centre> example_molecule(int centres) {
  struct Atom {
    double radius;
    double charge;
    double exponent;
  };
  // Lengths are in bohr.
  constexpr Atom carbon{2.64, 6, 10};
  constexpr Atom hydrogen{4.69, 1, 1};
  constexpr double ring_distance = 6.5;
  constexpr int ring_size = 12;

  std::vector<Centre> molecule;
  for (int i = 0; i < centres; ++i) {
    const Atom& atom = i % 2 == 0 ? carbon : hydrogen;
    const int ring = i / ring_size;
    const int spoke = i % ring_size / 2;
    const double angle = spoke * std::numbers::pi / 3;
    molecule.push_back(
        {{atom.radius * std::cos(angle), atom.radius * std::sin(angle), ring * ring_distance},
         atom.charge,
         atom.exponent});
  }
  return molecule;
}

}  // namespace scfree::coulomb
