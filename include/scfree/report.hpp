#pragma once

#include <string>
#include <vector>

#include <scfree/range.hpp>

namespace scfree {

/// What the CPU pool or one device has done. Every figure is counted or timed.
struct WorkerReport {
  int rank = 0;            ///< The process that it belongs to.
  std::string name;        ///< The processor's or the device's.
  std::string kind;        ///< "cpu" or "opencl".
  std::string path;        ///< "cpu", "fused" or "discrete".
  std::string transport;   ///< "threads", "svm", "host-buffer" or "launch".
  int slots = 0;           ///< Threads, or the most work-groups that a launch used.
  Index tasks = 0;         ///< Ranges of elements that it took from its mailboxes and finished.
  Index elements = 0;      ///< In those: rows, cells times steps, edges or nodes, or batched tasks.
  Index launches = 0;      ///< Times that its slots were set to work.
  Index bytes_copied = 0;  ///< Array data copied to and from the device.
  double busy_seconds = 0;  ///< Time during which it had a task in hand.
};

/// Totals over every loop that a `Runtime` has run.
struct Report {
  std::vector<WorkerReport> workers;  ///< A rank's CPU pool, then each device it started.
  double compile_seconds = 0;         ///< Time that loops waited for device programs.
  Index checkpoints = 0;              ///< Points that a device's failure could have gone back to,
  double checkpoint_seconds = 0;      ///< and the time that fetching and saving values took.
  std::vector<std::string> notes;     ///< What the runtime did otherwise than asked, and why.
};

}  // namespace scfree
