#include "engine/device_worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace scfree::detail {

bool travels_whole(const ArrayUse& use) {
  const HostRows& host = use.array->host();
  const bool small = host.store == nullptr && host.bytes() <= DeviceMemory::small_bytes;
  return use.access == Access::read_all || (use.access == Access::read && small);
}

DeviceWorker::DeviceWorker(DeviceContext& accelerator, CompiledKernel& kernel, Job& job, int slots,
                           bool master_spins)
    : GroupWorker(accelerator, kernel, job.source(), slots, master_spins), job_(&job) {
  const Index room =
      prepare_mirrors(job.arrays(), accelerator.memory, job.workspace_bytes(accelerator));
  for (const ArrayUse& use : job.arrays()) {
    Mirror& mirror = *use.array->find_mirror(accelerator.memory);
    const bool streamed = mirror.copies() && use.access != Access::write && !travels_whole(use);
    uses_.push_back({use.array, use.access, &mirror, streamed});
    if (!streamed) continue;
    streamed_row_bytes_ += use.array->host().row_bytes;
    max_windows_ = std::min(max_windows_, room / mirror.footprint());
  }
  plan_staging();
}

void DeviceWorker::plan_staging() {
  const Device& device = accelerator_->device;
  if (streamed_row_bytes_ == 0 || !device.copy_overlap()) return;
  const Index pieces_in_a_claim = std::max(4, accelerator_->memory.staging_threads());
  traits_.staging_claim =
      ceil_div(pieces_in_a_claim * StagingRing::piece_bytes, streamed_row_bytes_);
  // On the CPU, copies run on the compute units: one must be left free.
  if (device.capabilities().is_cpu() && slots_ == device.capabilities().compute_units) --slots_;
}

DeviceWorker::~DeviceWorker() {
  if (begun_) accelerator_->memory.settle();
  for (const Use& use : uses_) {
    use.mirror->close();
    if (!use.streamed) continue;
    // A pass has failed if any are left, and they may be why.
    for (const Upload& upload : in_transit_) {
      for (const Range rows : use.mirror->newer().gaps(upload.rows).ranges())
        use.mirror->invalidate(rows);
    }
  }
}

bool DeviceWorker::copies() const {
  return std::ranges::any_of(uses_, [](const Use& use) { return use.mirror->copies(); });
}

double DeviceWorker::copying_share() const {
  return (accelerator_->memory.copy_seconds() - copy_seconds_before_) / (now() - made_at_);
}

RangeSet DeviceWorker::resident() const {
  if (streamed_row_bytes_ == 0) return {};
  RangeSet rows(job_->part());
  for (const Use& use : uses_) {
    if (use.streamed) rows = rows.within(use.mirror->resident());
  }
  return rows;
}

RangeSet DeviceWorker::newer() const {
  RangeSet rows;
  for (const Use& use : uses_) {
    if (use.streamed) rows.add(use.mirror->newer());
  }
  return rows;
}

void DeviceWorker::write_back(const RangeSet& rows) {
  for (const Use& use : uses_) {
    if (!use.streamed) continue;
    for (const Range part : rows.ranges()) use.mirror->write_back(part);
  }
}

Range DeviceWorker::window_for(Range claim) const {
  Range window = job_->part();
  for (const Use& use : uses_) {
    if (use.access != Access::read_all)
      window = intersect(window, use.mirror->reach(claim, use.access));
  }
  if (window.end % job_->grain() != 0 && window.end != job_->count()) {
    throw DeviceError(fmt::format(
        "{}: to be reproducible, {} needs {} rows on the device at once; raise --device-memory",
        accelerator_->device.name(), job_->subject(), job_->grain()));
  }
  return window;
}

void DeviceWorker::pin_windows() {
  for (const Use& use : uses_) {
    if (use.access == Access::read_all) {
      use.mirror->pin(std::array{use.array->all_rows()});
    } else {
      use.mirror->pin(std::span(windows_).first(use.streamed ? windows_.size() : 1));
    }
  }
}

Range DeviceWorker::open_window(Range claim) {
  if (!windows_.empty()) windows_.erase(windows_.begin());
  if (windows_.empty()) windows_.push_back(window_for(claim));
  pin_windows();
  const Range window = windows_.front();
  const auto rows_of = [&](const Use& use) {
    return use.access == Access::read_all ? use.array->all_rows() : window;
  };

  guarded([&] {
    DeviceMemory& memory = accelerator_->memory;
    cl_uint position = MailboxBank::argument_count;
    if (!std::exchange(begun_, true))
      job_->begin_on(*accelerator_, kernel_->kernel, position + 2 * uses_.size());
    if (streamed_row_bytes_ > 0) memory.prepare_staging();
    for (const Use& use : uses_) {
      const Placement placement = use.mirror->open(rows_of(use), use.access);
      placement.pointer.pass_to(kernel_->kernel, position++);
      kernel_->kernel.setArg(position++, cl_long{placement.first_row});
      if (use.access == Access::write || use.streamed) continue;
      std::vector<Copy> copies;
      use.mirror->plan_upload(rows_of(use), copies);
      memory.copy(Direction::to_device, copies);
    }
  });
  return window;
}

/// Rows for the next windows travel while this one is computed, so that the bus never rests.
bool DeviceWorker::try_add_window(Range claim) {
  const bool overlaps = streamed_row_bytes_ > 0 && traits_.stages_while_running;
  if (!overlaps || std::ssize(windows_) >= max_windows_) return false;
  windows_.push_back(window_for(claim));
  pin_windows();
  const bool reserved = std::ranges::all_of(uses_, [&](const Use& use) {
    return !use.streamed || guarded([&] { return use.mirror->try_reserve(windows_.back()); });
  });
  if (reserved) return true;
  windows_.pop_back();
  pin_windows();
  return false;
}

Range DeviceWorker::try_stage(Range claim) {
  if (!contains(windows_.back(), claim.begin) && !try_add_window(claim)) return {};
  const Range rows = intersect(claim, windows_.back());
  if (streamed_row_bytes_ == 0) return rows;
  const auto lacks_rows = [&](const Use& use) {
    return use.streamed && !use.mirror->resident().gaps(rows).empty();
  };
  if (running_ && !traits_.stages_while_running && std::ranges::any_of(uses_, lacks_rows))
    return {};
  std::vector<Copy> copies;
  for (const Use& use : uses_) {
    if (use.streamed) use.mirror->plan_upload(rows, copies);
  }
  in_transit_.push_back({rows, accelerator_->memory.start(Direction::to_device, copies)});
  return rows;
}

std::size_t DeviceWorker::claims_in_transit() {
  guarded([&] {
    while (!in_transit_.empty() && accelerator_->memory.landed(in_transit_.front().ticket))
      in_transit_.pop_front();
  });
  return in_transit_.size();
}

double DeviceWorker::staging_rate() const {
  if (streamed_row_bytes_ == 0) return infinite;
  return accelerator_->memory.staging_rate() / static_cast<double>(streamed_row_bytes_);
}

void DeviceWorker::launch(int slots, Index work_budget) {
  GroupWorker::launch(slots, work_budget);
  running_ = true;
}

void DeviceWorker::finish_launch(const RangeSet& computed) {
  running_ = false;
  for (const Use& use : uses_) {
    if (writes(use.access)) guarded([&] { use.mirror->written(computed); });
  }
  GroupWorker::finish_launch(computed);
}

void DeviceWorker::finish_pass() {
  if (begun_) guarded([&] { job_->end_on(*accelerator_); });
}

}  // namespace scfree::detail
