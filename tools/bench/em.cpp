// Times EM's iterations with full covariances. The SCFREE_ variables choose the workers.
#include "solvers/em/em.hpp"

#include "tables.hpp"

namespace scfree::bench {
namespace {

void measure(const std::vector<std::string>& arguments) {
  Runtime runtime;
  const Array<float> points = open_points(runtime, arguments[0]);
  const HostTable first(arguments[1]);
  time_steps(runtime, 0, [&] {
    Run run;
    const em::Settings settings{
        .components = static_cast<int>(std::ssize(first.values) / first.width),
        .tolerance = 0,
        .max_iterations = std::stoi(arguments[2]),
        .on_progress = [&](const em::Progress& /*progress*/) { run.stamps.push_back(now()); }};
    run.answer = em::fit_from(runtime, points, first.values, settings).mixture.means;
    return run;
  });
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  return scfree::bench::run_program("bench_em POINTS CENTRES ITERATIONS", argc, argv,
                                    scfree::bench::measure);
}
