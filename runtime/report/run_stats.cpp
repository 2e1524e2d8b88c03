#include "report/run_stats.hpp"

#include <algorithm>
#include <utility>

#include "base/processor.hpp"

namespace scfree::detail {
namespace {

WorkerReport with_counts(WorkerReport report, const WorkerStats& stats) {
  report.slots = stats.slots;
  report.tasks = stats.tasks;
  report.elements = stats.elements;
  report.launches = stats.launches;
  report.busy_seconds = stats.busy_seconds;
  return report;
}

}  // namespace

void RunStats::note(std::string text) {
  if (std::ranges::find(notes_, text) == notes_.end()) notes_.push_back(std::move(text));
}

Report RunStats::summary() const {
  static const std::string name = processor_name();
  return {{with_counts({.name = name, .kind = "cpu", .path = "cpu", .transport = "threads"}, cpu)},
          compile_seconds,
          checkpoints,
          checkpoint_seconds,
          notes_};
}

WorkerReport describe_worker(const Device& device, const WorkerStats& stats, Index bytes_copied) {
  return with_counts({.name = device.name(),
                      .kind = "opencl",
                      .path = device.path_name(),
                      .transport = device.transport_name(),
                      .bytes_copied = bytes_copied},
                     stats);
}

}  // namespace scfree::detail
