#pragma once

#include <algorithm>

namespace scfree::detail {

/// An estimate that keeps a worker idle is never corrected by use, so a *probe* measures it again
/// from time to time. This says when: the probes take at most 5% of the time, and ever less.
class ProbeTimer {
 public:
  /// Counts time in which the estimate was relied on, and not measured.
  void add(double seconds) { seconds_ += seconds; }
  /// Whether to make a probe that may cost `probe_seconds`.
  bool is_due(double probe_seconds) const { return seconds_ > interval_ * probe_seconds; }
  /// The estimate has been measured in the course of work.
  void restart() { seconds_ = 0; }
  /// A probe has been made.
  void back_off() {
    restart();
    interval_ = std::min(4 * interval_, max_interval);
  }

 private:
  static constexpr double max_interval = 320;

  double seconds_ = 0;
  double interval_ = 20;  // As a multiple of a probe's cost.
};

}  // namespace scfree::detail
