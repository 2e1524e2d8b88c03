// Times Lloyd's iterations with the tuned kernel or as an element function on
// lanes. The SCFREE_ variables choose the workers.
#include "solvers/kmeans/kmeans.hpp"

#include <scfree/scfree.hpp>

#include "assign_on_lanes.hpp"
#include "tables.hpp"

namespace scfree::bench {
namespace {

Run run_tuned(Runtime& runtime, const Array<float>& points, std::vector<float> centres,
              int iterations) {
  Run run;
  const kmeans::Settings settings{
      .clusters = static_cast<int>(std::ssize(centres) / points.columns()),
      .max_iterations = iterations,
      .tolerance = 0,
      .on_progress = [&](const kmeans::Progress& /*progress*/) { run.stamps.push_back(now()); }};
  centres = kmeans::cluster_from(runtime, points, std::move(centres), settings).centres;
  run.answer.assign(centres.begin(), centres.end());
  return run;
}

Run run_on_lanes(Runtime& runtime, const Array<float>& points, std::vector<float> centres,
                 int iterations) {
  Run run;
  const Index width = points.columns();
  Array<float> table = Array<float>::resident_view(runtime, centres, width);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    std::vector<double> sums(centres.size());
    std::vector<Index> sizes(table.rows());
    double sse = 0;
    reduce(runtime, assign_on_lanes, points.rows(), points, table, sums, sizes, sse);
    const std::span<float> means = table.write();
    for (Index i = 0; i < std::ssize(means); ++i) {
      const auto size = static_cast<double>(sizes[i / width]);
      if (size > 0) means[i] = static_cast<float>(sums[i] / size);
    }
    run.stamps.push_back(now());
  }
  run.answer.assign(centres.begin(), centres.end());
  return run;
}

void measure(const std::vector<std::string>& arguments) {
  Runtime runtime;
  const Array<float> points = open_points(runtime, arguments[0]);
  const HostTable first(arguments[1]);
  const auto run = arguments[2] == "lanes" ? run_on_lanes : run_tuned;
  time_steps(runtime, std::stod(arguments[4]),
             [&] { return run(runtime, points, first.values, std::stoi(arguments[3])); });
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  return scfree::bench::run_program(
      "bench_kmeans POINTS CENTRES tuned|lanes ITERATIONS WARM_UP_SECONDS", argc, argv,
      scfree::bench::measure);
}
