// Times Lloyd's iterations on resident data, with the tuned kernel or as an element function on
// lanes. The SCFREE_ variables choose the workers.
#include "kmeans/kmeans.hpp"

#include <scfree/scfree.hpp>

#include "io/table_reader.hpp"
#include "timing.hpp"

namespace scfree::bench {
namespace {

SCFREE_LANE_FUNCTION(assign_on_lanes,
                     (In<float> point, Table<float> centres, Sum<float> sums, Sum<int> sizes,
                      Sum<float> sse),
                     {
                       Float least = INFINITY;
                       Int nearest = 0;
                       for (int c = 0; c < rows(centres); ++c) {
                         Float square = 0;
                         for (int j = 0; j < columns(point); ++j) {
                           const Float difference = point[j] - at(centres, c, j);
                           square = fma(difference, difference, square);
                         }
                         nearest = select(square < least, c, nearest);
                         least = min(least, square);
                       }
                       for (int j = 0; j < columns(point); ++j) {
                         emit(sums, nearest * columns(point) + j, point[j]);
                       }
                       emit(sizes, nearest, 1);
                       emit(sse, 0, least);
                     });

struct Run {
  std::vector<double> stamps;  ///< When each iteration ended.
  std::vector<float> centres;
};

Run run_tuned(Runtime& runtime, const Array<float>& points, std::vector<float> centres,
              int iterations) {
  Run run;
  const kmeans::Settings settings{
      .clusters = static_cast<int>(std::ssize(centres) / points.columns()),
      .max_iterations = iterations,
      .tolerance = 0,
      .on_progress = [&](const kmeans::Progress& /*progress*/) { run.stamps.push_back(now()); }};
  run.centres = kmeans::cluster_from(runtime, points, std::move(centres), settings).centres;
  return run;
}

Run run_on_lanes(Runtime& runtime, const Array<float>& points, std::vector<float> centres,
                 int iterations) {
  Run run;
  const Index width = points.columns();
  Array<float> table = Array<float>::view(runtime, centres, width);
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
  run.centres = centres;
  return run;
}

Array<float> load(Runtime& runtime, const std::string& file) {
  const auto table =
      io::open_table(file, {.columns = {}, .raw = {}, .threads = describe_cpu().cores});
  Array<float> values(runtime, table->rows(), std::ssize(table->column_names()));
  table->read(values.write());
  return values;
}

/// The elements that devices ran, and that all workers did.
std::pair<double, double> elements_of(const Report& report) {
  double all = 0;
  for (const WorkerReport& worker : report.workers) all += static_cast<double>(worker.elements);
  return {all - static_cast<double>(report.workers.front().elements), all};
}

void measure(const std::vector<std::string>& arguments) {
  Runtime runtime;
  const Array<float> points = load(runtime, arguments[0]);
  const Array<float> first = load(runtime, arguments[1]);
  const auto run = [&] {
    return (arguments[2] == "lanes" ? run_on_lanes : run_tuned)(
        runtime, points, {first.read().begin(), first.read().end()}, std::stoi(arguments[3]));
  };
  // Meanwhile devices start, kernels are built and the data becomes resident.
  run();
  for (const double end = now() + std::stod(arguments[4]); now() < end;) run();

  const auto [on_devices_before, all_before] = elements_of(runtime.report());
  std::vector<double> seconds;
  Run timed;
  for (const double end = now() + 1; now() < end;) {
    timed = run();
    for (std::size_t i = 1; i < timed.stamps.size(); ++i) {
      seconds.push_back(timed.stamps[i] - timed.stamps[i - 1]);
    }
  }
  const auto [on_devices, all] = elements_of(runtime.report());
  fmt::print(R"({{"seconds": {}, "device_share": {}, "centres": [{}]}})", median(seconds),
             (on_devices - on_devices_before) / (all - all_before), fmt::join(timed.centres, ", "));
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  return scfree::bench::run_program(
      "bench_kmeans POINTS CENTRES tuned|lanes ITERATIONS WARM_UP_SECONDS", argc, argv,
      scfree::bench::measure);
}
