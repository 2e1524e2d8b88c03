#include <cmath>
#include <numeric>
#include <vector>

#include "apps/even_split.hpp"
#include "io/atoms/particles.hpp"
#include "reference.hpp"
#include "scratch.hpp"
#include "solvers/moldyn/moldyn.hpp"

namespace scfree::test {
namespace {

using moldyn::Energies;
using moldyn::Simulation;
using Values = std::vector<double>;

constexpr double density = 0.8442;

template <class T>
constexpr double by_precision(double f32, double f64) {
  return std::is_same_v<T, float> ? f32 : f64;
}

template <class T>
void check_nist(Runtime& runtime) {
  struct Published {
    const char* file;
    double side, cutoff;
    double energy, energy_digit;  // The second is the unit of the last digit printed.
    double virial, virial_digit;
  };
  for (const Published& nist : {Published{"lj/lj-1.xyz", 10, 3, -4351.5, 0.1, -568.67, 0.01},
                                Published{"lj/lj-1.xyz", 10, 4, -4467.5, 0.1, -1263.9, 0.1},
                                Published{"lj/lj-4.xyz", 8, 3, -16.790, 1e-3, -46.249, 1e-3},
                                Published{"lj/lj-4.xyz", 8, 4, -17.060, 1e-3, -47.869, 1e-3}}) {
    INFO(std::string(nist.file), " at cutoff ", nist.cutoff, " in ", sizeof(T), " bytes");
    const Energies found =
        Simulation<T>(runtime, io::read_atoms(public_data(nist.file)).positions, {},
                      {.box = {nist.side, nist.side, nist.side}, .cutoff = nist.cutoff})
            .energies();
    // Rounding the positions to floats moves the virial in its last printed digit.
    const double digits = by_precision<T>(2, 0.5);
    CHECK(std::abs(found.potential - nist.energy) <= nist.energy_digit / 2);
    CHECK(std::abs(found.virial - nist.virial) <= nist.virial_digit * digits);
    CHECK(found.kinetic == 0);
  }
}

template <class T>
void check_fcc(Runtime& runtime) {
  for (const int cells : {3, 4, 7}) {
    INFO(cells, " cells");
    const io::Atoms atoms = io::fcc_lattice(cells, density);
    const Energies found =
        Simulation<T>(runtime, atoms.positions, {}, {.box = *atoms.box}).energies();
    CHECK(std::abs(found.potential / atoms.count() + 6.7733681) < by_precision<T>(1e-5, 5e-8));
  }
}

AllPairs melt(int cells, double cutoff, double temperature) {
  const io::Atoms atoms = io::fcc_lattice(cells, density);
  return {{.box = *atoms.box, .cutoff = cutoff},
          atoms.positions,
          moldyn::thermal_velocities(atoms.count(), temperature, cells)};
}

/// Returns how often the lists were built.
template <class T>
Index check_trajectory(Runtime& runtime, AllPairs reference, int steps) {
  INFO((reference.positions.size() / 3), " atoms in ", sizeof(T), " bytes");
  const Values first = reference.positions;
  Simulation<T> simulation(runtime, first, reference.velocities, reference.settings);
  simulation.advance(steps / 3);
  simulation.advance(steps - steps / 3);
  reference.advance(steps);

  // In floats, a pair may cross the cutoff a step sooner or later, where the force jumps.
  const double tolerance = by_precision<T>(2e-3, 1e-10);
  CHECK(greatest_difference(simulation.positions(first), reference.positions) < tolerance);
  CHECK(greatest_difference(simulation.velocities(), reference.velocities) < 20 * tolerance);
  const Energies found = simulation.energies();
  const auto near = [&](double value) { return doctest::Approx(value).epsilon(tolerance); };
  CHECK(found.potential == near(reference.energies.potential));
  CHECK(found.kinetic == near(reference.energies.kinetic));
  CHECK(found.virial == near(reference.energies.virial));
  return simulation.builds();
}

template <class T>
void check_flowing_melt(Runtime& runtime) {
  // The flow takes whole layers of atoms through three faces of the box.
  AllPairs flowing = melt(4, 1.7, 1.44);
  for (std::size_t i = 0; i < flowing.velocities.size(); ++i)
    flowing.velocities[i] += std::array{5, -4, -1}[i % 3];
  const Index builds = check_trajectory<T>(runtime, flowing, 50);
  CHECK(builds > 4);
  CHECK(builds < 25);
}

template <class T>
void check_awkward_systems(Runtime& runtime) {
  AllPairs unwrapped = melt(3, 2.5, 1.44);
  for (int i = 0; i < std::ssize(unwrapped.positions); ++i)
    unwrapped.positions[i] += (i % 7 - 3) * 100 * unwrapped.settings.box[i % 3];
  check_trajectory<T>(runtime, unwrapped, 20);

  // Two lattice cells, and then two cells of the lists' reach, from side to side.
  check_trajectory<T>(runtime, melt(2, 1.6, 1.44), 30);
  check_trajectory<T>(runtime, melt(4, 2.5, 1.44), 20);

  AllPairs slab = melt(3, 2.2, 1.44);
  slab.settings.box[1] *= 4;
  slab.settings.skin = 0;
  CHECK(check_trajectory<T>(runtime, slab, 6) > 6);

  // They start beyond the lists' reach, and collide through a face of the box.
  const AllPairs pair{{.box = {9, 8, 7}}, {1.6, 4, 4, 7.4, 4.2, 4}, {-3, 0, 0, 3, 0, 0}};
  check_trajectory<T>(runtime, pair, 100);
  check_trajectory<T>(runtime, {{.box = {5, 5, 5}}, {1, 2, 3}, {-9, 0, 9}}, 50);
}

template <class T>
void check_refusals(Runtime& runtime) {
  const io::Atoms cell = io::fcc_lattice(1, density);
  check_throws<InputError>([&] { Simulation<T>(runtime, cell.positions, {}, {.box = *cell.box}); },
                           {"box", "1.6796", "cutoff"});

  for (const double shift : {0.0, 1.0, -2.0}) {
    AllPairs twins = melt(3, 2.5, 0);
    for (int axis = 0; axis < 3; ++axis)
      twins.positions[3 * 40 + axis] =
          twins.positions[3 * 6 + axis] + shift * twins.settings.box[axis];
    check_throws<InputError>([&] { Simulation<T>(runtime, twins.positions, {}, twins.settings); },
                             {"atoms 7 and 41", "coincide"});
  }
  const Values across{3, 3, 3, 1e-9, 1, 1, 6 - 1e-9, 1, 1};
  check_throws<InputError>(
      [&] {
        Simulation<T>(runtime, across, {}, {.box = {6, 6, 6}});
      },
      {"atoms 2 and 3", "coincide"});

  AllPairs hasty = melt(3, 2.5, 1.44);
  hasty.settings.dt = 0.1;
  Simulation<T> simulation(runtime, hasty.positions, hasty.velocities, hasty.settings);
  check_throws<InputError>([&] { simulation.advance(100); }, {"unstable", "time step"});
}

Values momentum_of(const Values& velocities) {
  Values momentum(3);
  for (std::size_t i = 0; i < velocities.size(); ++i) momentum[i % 3] += velocities[i];
  return momentum;
}

template <class T>
void check_conservation(Runtime& runtime) {
  AllPairs start = melt(4, 2.5, 1.44);
  start.velocities[0] += 1;
  Simulation<T> simulation(runtime, start.positions, start.velocities, start.settings);
  const Energies first = simulation.energies();
  simulation.advance(1000);
  const Energies last = simulation.energies();
  // The potential is not shifted, so each pair that crosses the cutoff changes the total.
  CHECK(std::abs(last.total() / first.total() - 1) < 5e-3);
  CHECK(last.kinetic < 0.6 * first.kinetic);
  CHECK(greatest_difference(momentum_of(simulation.velocities()), Values{1, 0, 0}) <
        by_precision<T>(1e-3, 1e-11));
}

template <class T>
void check_all_but_conservation(Runtime& runtime) {
  check_fcc<T>(runtime);
  check_flowing_melt<T>(runtime);
  check_awkward_systems<T>(runtime);
  check_refusals<T>(runtime);
}

TEST_CASE("the CPU gives NIST's energies and virials" * doctest::skip(lacks_public_data())) {
  on_cpu_in_both_precisions([]<class T>(Runtime& runtime, T) { check_nist<T>(runtime); });
}

TEST_CASE("the CPU gives the energy of the fcc lattice") {
  on_cpu_in_both_precisions([]<class T>(Runtime& runtime, T) { check_fcc<T>(runtime); });
}

TEST_CASE("the CPU follows the reference through new lists and the box's faces") {
  on_cpu_in_both_precisions([]<class T>(Runtime& runtime, T) { check_flowing_melt<T>(runtime); });
}

TEST_CASE("the CPU follows it for unwrapped atoms, narrow boxes, and one or two atoms") {
  on_cpu_in_both_precisions(
      []<class T>(Runtime& runtime, T) { check_awkward_systems<T>(runtime); });
}

TEST_CASE("the CPU refuses one cell, coincident atoms and an unstable time step") {
  on_cpu_in_both_precisions([]<class T>(Runtime& runtime, T) { check_refusals<T>(runtime); });
}

TEST_CASE("the CPU conserves energy and momentum over 1,000 steps") {
  Runtime runtime({.device = Path::cpu, .cpu_threads = 1});
  check_conservation<float>(runtime);
  check_conservation<double>(runtime);
}

TEST_CASE("devices give NIST's energies and virials" * doctest::skip(lacks_public_data())) {
  on_devices_evenly(check_nist<double>);
}

TEST_CASE("devices follow the reference, and refuse what the CPU does") {
  on_devices_evenly(check_all_but_conservation<double>);
}

TEST_CASE("atoms flow from a device to the CPU beside it") {
  AllPairs flowing = melt(7, 1.7, 1.44);
  for (double& velocity : flowing.velocities) velocity += 10;
  on_cpu_and_device(
      [&](Runtime& runtime) { CHECK(check_trajectory<double>(runtime, flowing, 8) > 2); });
}

TEST_CASE("thermal velocities are normal, at the temperature, and without momentum") {
  constexpr int atoms = 10'000;
  const Values velocities = moldyn::thermal_velocities(atoms, 2, 5);
  CHECK(greatest_difference(momentum_of(velocities), Values(3)) < 1e-9);
  CHECK(std::inner_product(velocities.begin(), velocities.end(), velocities.begin(), 0.0) ==
        doctest::Approx(3 * (atoms - 1) * 2).epsilon(1e-12));
  const auto is_within_a_deviation = [](double velocity) { return velocity * velocity < 2; };
  CHECK(std::abs(std::ranges::count_if(velocities, is_within_a_deviation) / (3.0 * atoms) -
                 0.6827) < 0.01);
  CHECK(moldyn::thermal_velocities(atoms, 2, 5) == velocities);
  CHECK(moldyn::thermal_velocities(atoms, 2, 6) != velocities);
  CHECK(moldyn::thermal_velocities(1, 2, 5) == Values(3));
}

TEST_SUITE("gpu" * doctest::skip()) {
  TEST_CASE("a GPU moves atoms in both precisions, and in floats without its fast paths") {
    require_gpu();
    const auto check_all = []<class T>(T) {
      return [](Runtime& runtime) {
        if (!lacks_public_data()) check_nist<T>(runtime);
        check_all_but_conservation<T>(runtime);
        check_conservation<T>(runtime);
      };
    };
    on_devices_evenly(check_all(float{}));
    on_devices_evenly(check_all(float{}), modest_gpu);
    on_devices_evenly(check_all(double{}));
  }
}

}  // namespace
}  // namespace scfree::test
