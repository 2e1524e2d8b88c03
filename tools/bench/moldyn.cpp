// Times whole steps of LAMMPS's melt: an fcc crystal at density 0.8442 and temperature 1.44. The
// SCFREE_ variables choose the workers.
#include "solvers/moldyn/moldyn.hpp"

#include "io/atoms/particles.hpp"
#include "timing.hpp"
#include "workers.hpp"

namespace scfree::bench {
namespace {

template <class T>
void measure(int cells, int steps) {
  Runtime runtime;
  const io::Atoms atoms = io::fcc_lattice(cells, 0.8442);
  const moldyn::Settings settings{.box = atoms.box.value()};
  moldyn::Simulation<T> simulation(runtime, atoms.positions,
                                   moldyn::thermal_velocities(atoms.count(), 1.44, 0), settings);
  const auto count = static_cast<double>(atoms.count());
  const double first = simulation.energies().total();
  const double seconds = median_seconds_of([&] { simulation.advance(steps); });
  const moldyn::Energies last = simulation.energies();
  const double share = device_share(runtime);
  if (runtime.cluster().rank() > 0) return;
  fmt::print(
      R"({{"rate": {:.4g}, "builds": {}, "drift": {:.3g}, "device_share": {:.3f}, "answer": [{}]}})"
      "\n",
      count * steps / seconds / 1e6, simulation.builds(), last.total() / first - 1, share,
      last.potential / count);
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program("bench_moldyn f32|f64 CELLS STEPS", argc, argv, [](const auto& arguments) {
    (arguments[0] == "f64" ? measure<double> : measure<float>)(std::stoi(arguments[1]),
                                                               std::stoi(arguments[2]));
  });
}
