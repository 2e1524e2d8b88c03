#include "report/journal.hpp"

#include <algorithm>
#include <utility>

#include "device/processor.hpp"

namespace scfree::detail {
namespace {

WorkerReport with_counts(WorkerReport report, const Tally& tally) {
  report.slots = tally.slots;
  report.tasks = tally.tasks;
  report.elements = tally.elements;
  report.launches = tally.launches;
  report.busy_seconds = tally.busy_seconds;
  return report;
}

}  // namespace

void Journal::note(std::string text) {
  if (std::ranges::find(notes_, text) == notes_.end()) notes_.push_back(std::move(text));
}

Report Journal::summary() const {
  static const std::string name = processor_name();
  return {{with_counts({.name = name, .kind = "cpu", .path = "cpu", .transport = "threads"}, cpu)},
          compile_seconds,
          checkpoints,
          checkpoint_seconds,
          notes_};
}

WorkerReport describe_worker(const Device& device, const Tally& tally, Index bytes_copied) {
  return with_counts({.name = device.name(),
                      .kind = "opencl",
                      .path = device.path_name(),
                      .transport = device.transport_name(),
                      .bytes_copied = bytes_copied},
                     tally);
}

}  // namespace scfree::detail
