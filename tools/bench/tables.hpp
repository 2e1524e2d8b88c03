// What the benchmarks of the drivers on tables share.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <scfree/scfree.hpp>

#include "io/table/table_reader.hpp"
#include "timing.hpp"

namespace scfree::bench {

/// A file as the drivers take it: spread over the ranks, and streamed if it does not fit.
inline Array<float> open_points(Runtime& runtime, const std::string& file) {
  const std::shared_ptr<io::TableReader> table = io::open_table(file, {});
  return Array<float>::spread(
      runtime, table->rows(), std::ssize(table->column_names()),
      [table](Range rows, std::span<float> values) { table->read(rows.begin, values); });
}

/// A file in pageable memory.
struct HostTable {
  explicit HostTable(const std::string& file) {
    const std::unique_ptr<io::TableReader> table = io::open_table(file, {});
    width = std::ssize(table->column_names());
    values.resize(table->rows() * width);
    table->read(std::span(values));
  }

  std::vector<float> values;
  Index width;
};

/// Calls `work` once, and again until `seconds` have passed on rank 0.
template <class Work>
void repeat_for(Runtime& runtime, double seconds, const Work& work) {
  const double end = now() + seconds;
  const auto in_time = [&](Range /*row*/, std::span<int> flag) { flag[0] = now() < end ? 1 : 0; };
  do {
    work();
  } while (Array<int>::spread(runtime, 1, 1, in_time).gather()[0] != 0);
}

/// The sum of `count` over the devices, or with `devices` false of the CPU pool.
template <class Count>
double total_of(const Report& report, Count WorkerReport::*count, bool devices = true) {
  double total = 0;
  for (const WorkerReport& worker : report.workers)
    total += (worker.kind == "opencl") == devices ? static_cast<double>(worker.*count) : 0;
  return total;
}

/// What a solver's run gives a benchmark.
struct Run {
  std::vector<double> stamps;  ///< The ends of its steps. The time between two counts.
  std::vector<double> answer;
};

/// Calls `run` for a second, after `warm_up` seconds in which devices start, kernels are built and
/// the data becomes resident. Prints the median time of a step, and the last answer.
template <class Solve>
void time_steps(Runtime& runtime, double warm_up, const Solve& run) {
  repeat_for(runtime, warm_up, run);
  const Report before = runtime.report();
  std::vector<double> seconds;
  Run last;
  repeat_for(runtime, 1, [&] {
    last = run();
    for (std::size_t i = 1; i < last.stamps.size(); ++i)
      seconds.push_back(last.stamps[i] - last.stamps[i - 1]);
  });
  const Report after = runtime.report();
  const auto change = [&](Index WorkerReport::*count, bool devices) {
    return total_of(after, count, devices) - total_of(before, count, devices);
  };
  const double on_devices = change(&WorkerReport::elements, true);
  const double elements = on_devices + change(&WorkerReport::elements, false);
  if (runtime.cluster().rank() > 0) return;
  fmt::print(R"({{"seconds": {}, "device_share": {}, "copied_a_row": {}, "answer": [{}]}})"
             "\n",
             median(seconds), on_devices / elements,
             change(&WorkerReport::bytes_copied, true) / elements, fmt::join(last.answer, ", "));
}

}  // namespace scfree::bench
