#include "cli/example_grids.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace scfree::cli {
namespace {

using io::Place;

/// From a point of the plane z = 0.5, in which a 2-D grid lies.
double distance(const Place& place, double x, double y) {
  const auto square = [](double value) { return value * value; };
  return std::sqrt(square(place.x - x) + square(place.y - y) + square(place.z - 0.5));
}

struct Rectangle {
  double left;
  double right;
  double top;
  double bottom;

  bool has(const Place& place) const {
    return place.x >= left && place.x < right && place.y >= top && place.y < bottom;
  }
};

double plate(const Place& place) {
  if (place.y < 0.06) return 100;
  if (distance(place, 0.3, 0.45) < 0.16) return 100;
  if (distance(place, 0.72, 0.66) < 0.18) return 0;
  return 40;
}

double block(const Place& place) {
  const double from_middle = distance(place, 0.5, 0.5);
  if (distance(place, 0.42, 0.42) < 0.13) return 100;
  if (distance(place, 0.62, 0.62) < 0.07) return 100;
  return from_middle > 0.34 && from_middle < 0.42 ? 70 : 0;
}

/// The model's ambient temperature.
double chip_temperature(const Place& /*place*/) { return 80; }

double chip_power(const Place& place) {
  struct Unit {
    Rectangle area;
    double watts;  ///< That a whole chip of it would draw.
  };
  // Of the top left core. The others mirror it, and are less busy.
  constexpr std::array<Unit, 4> units{{{{0.08, 0.2, 0.08, 0.2}, 600},
                                       {{0.24, 0.42, 0.08, 0.16}, 400},
                                       {{0.08, 0.16, 0.24, 0.36}, 300},
                                       {{0.05, 0.45, 0.05, 0.39}, 120}}};
  constexpr double cache_watts = 30;
  const double load = (place.x < 0.5 ? 1 : 0.8) * (place.y < 0.5 ? 1 : 0.65);
  Place mirrored = place;
  mirrored.x = std::min(place.x, 1 - place.x);
  mirrored.y = std::min(place.y, 1 - place.y);
  const auto unit =
      std::ranges::find_if(units, [&](const Unit& some) { return some.area.has(mirrored); });
  return (unit == units.end() ? cache_watts : load * unit->watts) * place.width * place.width;
}

double picture(const Place& place) {
  const auto band = [](double length) { return static_cast<int>(length * 16); };
  if (const double radius = distance(place, 0.36, 0.38); radius < 0.25)
    return band(radius) % 2 == 0 ? 60 : 230;
  if (Rectangle{0.5, 0.875, 0.5, 0.875}.has(place))
    return (band(place.x) + band(place.y)) % 2 == 0 ? 20 : 200;
  if (std::abs(place.x - 0.8) + std::abs(place.y - 0.22) < 0.14) return 255;
  return 70 + 80 * place.y;
}

}  // namespace

const io::ExampleGrid example_plate{"a plate with a hot edge, a hot disc and a cold one", plate};
const io::ExampleGrid example_block{"two hot balls in a warm shell", block};
const io::ExampleGrid example_chip_temperature{"a chip at the ambient 80", chip_temperature};
const io::ExampleGrid example_chip_power{"a chip with four unevenly busy cores", chip_power};
const io::ExampleGrid example_picture{"rings, a chessboard and a diamond", picture};

}  // namespace scfree::cli
