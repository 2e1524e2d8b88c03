#include "solvers/moldyn/moldyn.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include <scfree/error.hpp>
#include <scfree/mesh_loops.hpp>

#include "solvers/algebra/elementary.hpp"

namespace scfree::moldyn {

SCFREE_HELPER(Real, nearest_image, (Real apart, real side),
              { return fma(rint(apart * (1 / side)), -side, apart); });

SCFREE_LANE_FUNCTION(push_atoms,
                     (Ends<real> position, Into<real> force, real width, real depth, real height,
                      real squared_cutoff),
                     {
                       const Real x = nearest_image(position[1][0] - position[0][0], width);
                       const Real y = nearest_image(position[1][1] - position[0][1], depth);
                       const Real z = nearest_image(position[1][2] - position[0][2], height);
                       const Real squared = fma(x, x, fma(y, y, z * z));
                       const Real inverse = select(squared < squared_cutoff, 1 / squared, (real)0);
                       const Real sixth = inverse * inverse * inverse;
                       const Real push = fma(sixth, (real)48, (real)-24) * (sixth * inverse);
                       force[0] += push * x;
                       force[1] += push * y;
                       force[2] += push * z;
                     });

// Each pair is an edge in both directions, so each edge has half of its energy and virial.
SCFREE_FUNCTION(sum_pairs,
                (Ends<real> position, real width, real depth, real height, real squared_cutoff,
                 Sum<real> potential, Sum<real> virial, Min<real> least),
                {
                  const real x = nearest_image(position[1][0] - position[0][0], width);
                  const real y = nearest_image(position[1][1] - position[0][1], depth);
                  const real z = nearest_image(position[1][2] - position[0][2], height);
                  const real squared = x * x + y * y + z * z;
                  const real inverse = select(squared < squared_cutoff, 1 / squared, (real)0);
                  const real sixth = inverse * inverse * inverse;
                  emit(potential, 0, 2 * sixth * (sixth - 1));
                  emit(virial, 0, sixth * (24 * sixth - 12));
                  emit(least, 0, squared);
                });

SCFREE_FUNCTION(move_atoms,
                (InOut<real> position, InOut<real> velocity, InOut<real> force, InOut<real> drift,
                 real kick, real dt, int lists_are_new, Max<real> furthest, Sum<real> kinetic),
                {
                  real squared_drift = 0;
                  real squared_speed = 0;
                  for (int axis = 0; axis < 3; ++axis) {
                    velocity[axis] += kick * force[axis];
                    const real moved = position[axis] + dt * velocity[axis];
                    drift[axis] =
                        select(lists_are_new, (real)0, drift[axis]) + (moved - position[axis]);
                    position[axis] = moved;
                    force[axis] = select(dt > 0, (real)0, force[axis]);
                    squared_drift += drift[axis] * drift[axis];
                    squared_speed += velocity[axis] * velocity[axis];
                  }
                  emit(furthest, 0, squared_drift);
                  emit(kinetic, 0, squared_speed / 2);
                });

namespace {

/// Closer than this, the force between two atoms overflows a float.
constexpr double min_distance = 5e-3;

Settings checked(const Settings& settings) {
  const auto is_positive = [](double value) { return std::isfinite(value) && value > 0; };
  if (!is_positive(settings.cutoff) || !is_positive(settings.dt) || !(settings.skin >= 0))
    throw InputError("the cutoff and the time step must be positive, and the skin not negative");
  if (!std::ranges::all_of(
          std::array{settings.epsilon, settings.sigma, settings.mass, settings.reduced_time()},
          is_positive))
    throw InputError(
        "epsilon, sigma, the mass and the time sigma √(mass / epsilon) must be positive and "
        "finite");
  const auto [x, y, z] = settings.box;
  const auto is_wide = [&](double side) {
    return std::isfinite(side) && side >= 2 * settings.cutoff;
  };
  if (!std::ranges::all_of(settings.box, is_wide)) {
    throw InputError(fmt::format(
        "the box, {:g} by {:g} by {:g}, is narrower than twice the cutoff, {:g}, so an atom would "
        "meet several images of another; repeat the cell, or lower the cutoff",
        x, y, z, settings.cutoff));
  }
  return settings;
}

Settings reduced(const Settings& given) {
  const auto [x, y, z] = given.box;
  return {.box = {x / given.sigma, y / given.sigma, z / given.sigma},
          .cutoff = given.cutoff / given.sigma,
          .dt = given.dt / given.reduced_time(),
          .skin = given.skin / given.sigma};
}

/// The multiple of `side` that takes `coordinate` into the box, where floats resolve it best.
double offset_of(double coordinate, double side) { return side * std::floor(coordinate / side); }

/// In reduced units.
template <class T>
std::vector<T> wrapped(std::span<const double> positions, const Settings& given) {
  std::vector<T> rows(positions.size() / 3 * 4);
  for (std::size_t i = 0; i < positions.size(); ++i)
    rows[i / 3 * 4 + i % 3] =
        static_cast<T>((positions[i] - offset_of(positions[i], given.box[i % 3])) / given.sigma);
  return rows;
}

template <class To, class From>
std::vector<To> times(double factor, std::span<const From> values) {
  std::vector<To> products(values.size());
  std::ranges::transform(values, products.begin(),
                         [factor](From value) { return static_cast<To>(factor * value); });
  return products;
}

}  // namespace

template <class T>
Simulation<T>::Simulation(Runtime& runtime, std::span<const double> positions,
                          std::span<const double> velocities, const Settings& settings)
    : given_(checked(settings)),
      settings_(reduced(given_)),
      atoms_(runtime, std::ssize(positions) / 3),
      position_(atoms_, wrapped<T>(positions, given_)),
      velocity_(atoms_),
      force_(atoms_),
      drift_(atoms_) {
  if (!velocities.empty()) velocity_.assign(times<T>(1 / given_.reduced_speed(), velocities));
  connect();
  const double closest = std::sqrt(double{measure_pairs().min_squared_distance});
  if (!(closest >= min_distance)) refuse_coincidence(positions);
  first_least_distance_ = closest * given_.sigma;
  compute_forces();
  kick_and_drift(0, 0);
}

template <class T>
void Simulation<T>::connect() {
  atoms_.connect(position_, settings_.cutoff + settings_.skin, settings_.box);
  lists_are_new_ = true;
  ++builds_;
}

template <class T>
void Simulation<T>::compute_forces() {
  const auto [x, y, z] = settings_.box;
  over_edges(atoms_, push_atoms, position_, force_, x, y, z, settings_.cutoff * settings_.cutoff);
}

template <class T>
void Simulation<T>::kick_and_drift(double kick, double dt) {
  T furthest = 0;
  kinetic_ = 0;
  over_nodes(atoms_, move_atoms, position_, velocity_, force_, drift_, kick, dt,
             std::exchange(lists_are_new_, false) ? 1 : 0, furthest, kinetic_);
  // An atom that crosses the cutoff in one step may pass through another.
  const double unstable = settings_.cutoff + settings_.skin;
  if (!std::isfinite(kinetic_) || furthest > unstable * unstable) {
    throw InputError(fmt::format(
        "the motion became unstable at step {}: atoms overlap, or the time step is too long",
        steps_));
  }
  if (4 * furthest > settings_.skin * settings_.skin) connect();
}

/// The half kick that ends a step and the one that begins the next are one.
template <class T>
void Simulation<T>::advance(Index steps) {
  const double dt = settings_.dt;
  for (Index step = 0; step < steps; ++step) {
    ++steps_;
    kick_and_drift(step == 0 ? dt / 2 : dt, dt);
    compute_forces();
  }
  if (steps > 0) kick_and_drift(dt / 2, 0);
}

template <class T>
typename Simulation<T>::Pairs Simulation<T>::measure_pairs() const {
  const auto [x, y, z] = settings_.box;
  Pairs pairs{.min_squared_distance = std::numeric_limits<T>::infinity()};
  over_edges(atoms_, sum_pairs, position_, x, y, z, settings_.cutoff * settings_.cutoff,
             pairs.potential, pairs.virial, pairs.min_squared_distance);
  return pairs;
}

template <class T>
Energies Simulation<T>::energies() const {
  const Pairs pairs = measure_pairs();
  return {given_.epsilon * pairs.potential, given_.epsilon * kinetic_,
          given_.epsilon * pairs.virial};
}

/// Only once it is known that there is such a pair, the host sweeps along x to name it.
template <class T>
void Simulation<T>::refuse_coincidence(std::span<const double> positions) const {
  const std::vector<double> at = wrapped<double>(positions, given_);
  std::vector<std::pair<double, Index>> along;
  along.reserve(atoms_.nodes());
  for (Index atom = 0; atom < atoms_.nodes(); ++atom) along.emplace_back(at[4 * atom], atom);
  std::ranges::sort(along);
  const auto apart = [&](Index a, Index b, int axis) {
    return std::abs(std::remainder(at[4 * a + axis] - at[4 * b + axis], settings_.box[axis]));
  };
  for (std::size_t i = 0; i < along.size(); ++i) {
    for (std::size_t j = (i + 1) % along.size(); j != i; j = (j + 1) % along.size()) {
      const auto [a, b] = std::minmax(along[i].second, along[j].second);
      if (apart(a, b, 0) > 2 * min_distance) break;
      const double distance = std::hypot(apart(a, b, 0), apart(a, b, 1), apart(a, b, 2));
      if (distance > 2 * min_distance) continue;
      throw InputError(
          fmt::format("atoms {} and {} (counting from 1) coincide: in the periodic box they are "
                      "{:g} apart; remove one",
                      a + 1, b + 1, distance * given_.sigma));
    }
  }
  throw InputError("two atoms coincide to the precision of floats; set `precision=f64`");
}

template <class T>
std::vector<double> Simulation<T>::positions(std::span<const double> first_positions) const {
  const std::vector<T> rows = position_.gather();
  std::vector<double> unwrapped(first_positions.size());
  for (std::size_t i = 0; i < unwrapped.size(); ++i)
    unwrapped[i] = given_.sigma * rows.at(i / 3 * 4 + i % 3) +
                   offset_of(first_positions[i], given_.box[i % 3]);
  return unwrapped;
}

template <class T>
std::vector<double> Simulation<T>::velocities() const {
  return times<double, T>(given_.reduced_speed(), velocity_.gather());
}

template class Simulation<float>;
template class Simulation<double>;

/// By Box and Muller's method, since the standard library's differs from one to the next.
std::vector<double> thermal_velocities(Index atoms, double temperature, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto uniform = [&] { return static_cast<double>((random() >> 11) + 1) * 0x1p-53; };
  std::vector<double> velocities(3 * atoms);
  std::array<double, 3> mean{};
  for (std::size_t i = 0; i < velocities.size(); ++i) {
    const double radius = std::sqrt(-2 * algebra::logarithm(uniform()));
    velocities[i] = radius * algebra::direction_at(uniform()).cosine;
    mean[i % 3] += velocities[i] / static_cast<double>(atoms);
  }
  double squares = 0;
  for (std::size_t i = 0; i < velocities.size(); ++i) {
    velocities[i] -= mean[i % 3];
    squares += velocities[i] * velocities[i];
  }
  const double scale =
      atoms > 1 ? std::sqrt(3 * static_cast<double>(atoms - 1) * temperature / squares) : 0;
  for (double& velocity : velocities) velocity *= scale;
  return velocities;
}

}  // namespace scfree::moldyn
