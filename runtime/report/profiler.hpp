#pragma once

#include <string>
#include <vector>

#include <scfree/report.hpp>

#include "device/device.hpp"
#include "report/trace.hpp"
#include "schedule/speed.hpp"

namespace scfree::detail {

/// What a runtime has done, apart from each device's own counts.
struct RunStats {
  WorkerStats cpu;
  double loop_seconds = 0;
  double compile_seconds = 0;
  Index checkpoints = 0;
  double checkpoint_seconds = 0;
};

/// Collects what goes into the report and the trace.
class Profiler {
 public:
  explicit Profiler(bool traces) : trace(traces) {}

  /// Adds a note, unless it is there already.
  void note(std::string text);

  /// Counts the time from `start` until now as a wait for a program.
  void add_compile_time(double start);

  /// The report, with the CPU pool as its only worker.
  Report summary() const;

  RunStats stats;
  Trace trace;

 private:
  std::vector<std::string> notes_;
};

/// Counts its own lifetime as a cost of checkpoints.
class CheckpointTimer {
 public:
  /// `name` is for the trace.
  CheckpointTimer(Profiler& profiler, const char* name) : profiler_(&profiler), name_(name) {}
  CheckpointTimer(const CheckpointTimer&) = delete;
  CheckpointTimer& operator=(const CheckpointTimer&) = delete;
  ~CheckpointTimer();

 private:
  Profiler* profiler_;
  const char* name_;
  double start_ = now();
};

WorkerReport describe_worker(const Device& device, const WorkerStats& stats, Index bytes_copied);

}  // namespace scfree::detail
