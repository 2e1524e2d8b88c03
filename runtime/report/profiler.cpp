#include "report/profiler.hpp"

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

void Profiler::note(std::string text) {
  if (std::ranges::find(notes_, text) == notes_.end()) notes_.push_back(std::move(text));
}

void Profiler::add_compile_time(double start) {
  stats.compile_seconds += now() - start;
  trace.add_step("compile", start, 0);
}

Report Profiler::summary() const {
  static const std::string name = processor_name();
  const WorkerReport cpu{.name = name, .kind = "cpu", .path = "cpu", .transport = "threads"};
  Report report{{with_counts(cpu, stats.cpu)},
                stats.compile_seconds,
                stats.checkpoints,
                stats.checkpoint_seconds,
                notes_};
  if (trace.overflowed())
    report.notes.emplace_back("the trace is full, and lacks the end of the run");
  return report;
}

CheckpointTimer::~CheckpointTimer() {
  profiler_->stats.checkpoint_seconds += now() - start_;
  profiler_->trace.add_step(name_, start_, 0);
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
