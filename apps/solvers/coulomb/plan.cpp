#include "solvers/coulomb/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include <scfree/error.hpp>

namespace scfree::coulomb {
namespace {

/// Rounding leaves about this share of the energy and the potential uncertain.
constexpr double rounding_share = 1e-14;
/// The most that a coordinate or the cube may be, in widths of the sharpest centre.
constexpr double max_widths = 1e10;

bool is_finite(const Point& point) {
  return std::ranges::all_of(point, [](double value) { return std::isfinite(value); });
}

void check_settings(const Settings& settings) {
  if (settings.order < min_order || settings.order > max_order) {
    throw InputError(fmt::format("the order must be from {} to {}, not {}", min_order, max_order,
                                 settings.order));
  }
  const double least = min_threshold_at(settings.order);
  if (!(settings.threshold >= least && settings.threshold <= max_threshold)) {
    throw InputError(fmt::format("at order {} the threshold must be from {:g} to {:g}, not {}",
                                 settings.order, least, max_threshold, settings.threshold));
  }
}

void check_points(std::span<const Centre> centres, std::span<const Point> probes) {
  if (centres.empty() || centres.size() > max_centres) {
    throw InputError(
        fmt::format("a density needs from 1 to {} centres, not {}", max_centres, centres.size()));
  }
  for (std::size_t i = 0; i < centres.size(); ++i) {
    const Centre& centre = centres[i];
    if (!is_finite(centre.position) || !std::isfinite(centre.charge))
      throw InputError(fmt::format("centre {} has a position or charge that is not finite", i + 1));
    if (!(centre.exponent >= min_exponent && centre.exponent <= max_exponent)) {
      throw InputError(fmt::format("centre {} needs a positive exponent from {:g} to {:g}, not {}",
                                   i + 1, min_exponent, max_exponent, centre.exponent));
    }
  }
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (!is_finite(probes[i])) throw InputError(fmt::format("probe {} is not finite", i + 1));
  }
}

/// Bounds that hold wherever the centres are.
struct Magnitudes {
  explicit Magnitudes(std::span<const Centre> centres) {
    double root_of_energy = 0;
    double potential = 0;
    for (const Centre& centre : centres) {
      const double size = std::abs(centre.charge);
      const double a = centre.exponent / std::numbers::pi;
      charge += size;
      greatest_charge = std::max(greatest_charge, size);
      root_of_energy += size * std::pow(2 * a, 0.25);
      potential += 2 * size * std::sqrt(a);
      curvature += 6 * centre.exponent * size * std::pow(a, 1.5);
      exponent = std::max(exponent, centre.exponent);
    }
    result = std::max(potential, root_of_energy * root_of_energy);
  }

  double charge = 0;
  double greatest_charge = 0;
  double result = 0;     ///< The energy, or a potential.
  double curvature = 0;  ///< The density's Laplacian.
  double exponent = 0;
};

/// Holds the probes, and each centre out to `widths` of it. Its side is a power of two and its
/// corner a multiple of a part of that, so that the corners of all boxes are exact.
Cube enclose(std::span<const Centre> centres, std::span<const Point> probes, double widths,
             double sharpest) {
  Point low = centres.front().position;
  Point high = low;
  const auto include = [&](const Point& point, double radius) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis] - radius);
      high[axis] = std::max(high[axis], point[axis] + radius);
    }
  };
  for (const Centre& centre : centres)
    include(centre.position, widths / std::sqrt(centre.exponent));
  for (const Point& probe : probes) include(probe, 0);

  const double farthest = std::max(-std::ranges::min(low), std::ranges::max(high));
  if (farthest * std::sqrt(sharpest) > max_widths) {
    throw InputError(fmt::format(
        "the centres and probes reach {:g} from the origin, but with an exponent of {:g} they must "
        "stay within {:g}",
        farthest, sharpest, max_widths / std::sqrt(sharpest)));
  }
  constexpr double parts = 32;
  const double extent = std::max({high[0] - low[0], high[1] - low[1], high[2] - low[2]});
  Cube cube{.side = std::exp2(std::ceil(std::log2(extent * parts / (parts - 1))))};
  const double grain = cube.side / parts;
  for (int axis = 0; axis < 3; ++axis)
    cube.corner[axis] = std::round((low[axis] + high[axis]) / 2 / grain) * grain - cube.side / 2;
  return cube;
}

}  // namespace

double min_threshold_at(int order) {
  constexpr std::array by_order{1e-5, 1e-6, 1e-8, 1e-9};
  const std::size_t place = std::max(0, order - min_order);
  return place < by_order.size() ? by_order[place] : min_threshold;
}

Plan make_plan(std::span<const Centre> centres, std::span<const Point> probes,
               const Settings& settings) {
  check_settings(settings);
  check_points(centres, probes);
  const double threshold = settings.threshold;
  const Magnitudes most(centres);
  if (!(most.result * rounding_share <= threshold)) {
    throw InputError(fmt::format(
        "the energy or the potential may reach {:.3g}, which f64 cannot give to a threshold of "
        "{:g}; raise the threshold, or scale the charges down",
        most.result, threshold));
  }

  const double precision = threshold / std::max(most.result, 10 * threshold);
  const Cube cube = enclose(centres, probes, std::sqrt(std::log(1e3 / precision)), most.exponent);
  // An error in the potential counts in the energy once for each unit of charge, though with both
  // signs at different centres.
  const double for_energy = threshold / std::max({1.0, most.greatest_charge, most.charge / 4});
  // A kernel that levels off within 1/t changes the potential by π/8 ∇²ρ / t⁴.
  const double sharpness =
      std::max(std::pow(4 * most.curvature / for_energy, 0.25), std::sqrt(most.exponent));
  // Many small omissions meet at a point. Above the sharpest centre's level, those of every level
  // have the same sign.
  const double levels = std::log2(cube.side * std::sqrt(most.exponent));
  const double for_a_level = for_energy / std::pow(std::max(1.0, levels / 7), 1.5);
  return {cube,
          GaussianSum(precision, sharpness, std::numbers::sqrt3 * cube.side),
          {.density = threshold / 2,
           .potential = threshold,
           .target = for_energy,
           .term = for_a_level / 50,
           .rank = for_a_level / 20}};
}

}  // namespace scfree::coulomb
