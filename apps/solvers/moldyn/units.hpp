// LAMMPS's systems of units, with its own constants, so that results agree with its to rounding.
#pragma once

#include <string_view>

namespace scfree::moldyn {

struct Units {
  std::string_view name;
  double boltzmann = 1;            ///< The energy of a unit of temperature.
  double energy_of_mv2 = 1;        ///< That of a unit of mass times a unit of speed squared.
  double pressure_of_density = 1;  ///< The pressure of a unit of energy in a unit of volume.
};

/// Any consistent units, reduced or not, in which a temperature is the energy kT.
inline constexpr Units consistent_units{"lj"};

inline constexpr Units unit_systems[] = {
    consistent_units,
    {"real", 0.0019872067, 48.88821291 * 48.88821291, 68568.415},
    {"metal", 8.617343e-5, 1.0364269e-4, 1.6021765e6},
    {"si", 1.3806504e-23},
    {"cgs", 1.3806504e-16},
    {"electron", 3.16681534e-6, 1.06657236, 2.94210108e13},
    {"micro", 1.3806504e-8},
    {"nano", 0.013806504},
};

}  // namespace scfree::moldyn
