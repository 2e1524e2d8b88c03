#pragma once

#include <string>
#include <vector>

#include <scfree/report.hpp>

#include "device/device.hpp"
#include "schedule/speed.hpp"

namespace scfree::detail {

/// What a runtime has done, apart from each device's own counts.
class RunStats {
 public:
  WorkerStats cpu;
  double loop_seconds = 0;
  double compile_seconds = 0;
  Index checkpoints = 0;
  double checkpoint_seconds = 0;

  /// Adds a note, unless it is there already.
  void note(std::string text);

  /// The report, with the CPU pool as its only worker.
  Report summary() const;

 private:
  std::vector<std::string> notes_;
};

WorkerReport describe_worker(const Device& device, const WorkerStats& stats, Index bytes_copied);

}  // namespace scfree::detail
