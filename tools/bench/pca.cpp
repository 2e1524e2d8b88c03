// Times a whole PCA, of data that is resident, or that each run takes from pageable host memory.
// The SCFREE_ variables choose the workers.
#include "solvers/pca/pca.hpp"

#include <optional>

#include "tables.hpp"

namespace scfree::bench {
namespace {

void measure(const std::vector<std::string>& arguments) {
  Runtime runtime;
  std::optional<HostTable> host;
  if (arguments[1] == "host") host.emplace(arguments[0]);
  Array<float> points = host ? Array<float>::resident_view(runtime, host->values, host->width)
                             : open_points(runtime, arguments[0]);
  time_steps(runtime, 0.2, [&] {
    if (host) points.write();  // Devices drop their copies.
    const double start = now();
    std::vector<double> eigenvalues = pca::analyse(runtime, points, {}).eigenvalues;
    return Run{{start, now()}, std::move(eigenvalues)};
  });
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  return scfree::bench::run_program("bench_pca POINTS resident|host", argc, argv,
                                    scfree::bench::measure);
}
