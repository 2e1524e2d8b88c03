#include "engine/device_worker.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "codegen/failed_check.hpp"

namespace scfree::detail {

DeviceWorker::DeviceWorker(const ReadyDevice& ready, const Kernel& kernel, LoopTotals* totals,
                           Profiler& profiler, bool master_spins)
    : ready_(ready),
      device_(ready.device),
      kernel_(&kernel),
      totals_(totals),
      profiler_(&profiler),
      slots_(ready.slots),
      traits_(ready.traits(master_spins)) {
  device_->stats.loop = profiler.trace.keep(kernel.source->name);
}

DeviceWorker::~DeviceWorker() {
  if (!copies_.empty()) device_->memory.settle();
  binding_.reset();
  // A pass has failed if any are left, and they may be why.
  for (const Upload& upload : claims_) {
    for (Mirror* mirror : streamed_) {
      for (const Range rows : mirror->newer().gaps(upload.rows).ranges()) mirror->invalidate(rows);
    }
  }
}

void DeviceWorker::begin(const Stage& stage) {
  stage_ = &stage;
  windows_.clear();
  streamed_.clear();
  streamed_row_bytes_ = 0;
  guarded([&] {
    binding_.emplace(*device_, stage.arrays, totals_ != nullptr ? totals_->bytes_on(*device_) : 0);
  });
  for (const DeviceBinding::BoundArray& bound : binding_->arrays()) {
    if (bound.mirror->copies() && device_->path() == Path::fused) {
      profiler_->note(
          fmt::format("{} cannot address every array in place, so some are copied; allocate an "
                      "Array for each, once the device has started",
                      device_->name()));
    }
    if (!bound.is_streamed) continue;
    streamed_.push_back(bound.mirror);
    streamed_row_bytes_ += bound.use->array->host().row_bytes;
  }
  if (streams() && device_->copy_overlap()) plan_staging();
}

void DeviceWorker::plan_staging() {
  const Index pieces_in_a_claim = std::max(4, device_->memory.staging_threads());
  traits_.staging_claim =
      ceil_div(pieces_in_a_claim * StagingRing::piece_bytes, streamed_row_bytes_);
  // On the CPU, copies run on the compute units: one must be left free.
  if (device_->capabilities().is_cpu() && slots_ == device_->capabilities().compute_units) --slots_;
}

void DeviceWorker::prefetch(const Stage& next) {
  std::vector<Copy> copies;
  for (const ArrayUse& use : next.arrays) {
    for (const DeviceBinding::BoundArray& bound : binding_->arrays()) {
      if (bound.use->array == use.array && bound.use->window == use.window)
        guarded([&] { bound.mirror->plan_upload(use.read, copies); });
    }
  }
  copies_.push_back(device_->memory.start(Direction::to_device, copies));
}

bool DeviceWorker::try_end() {
  if (binding_) {
    guarded([&] { binding_->commit(); });
    std::vector<Copy> copies;
    for (const DeviceBinding::BoundArray& bound : binding_->arrays()) {
      if (stage_->writes_back) bound.mirror->plan_download(bound.use->written, copies);
    }
    if (!copies.empty()) copies_.push_back(device_->memory.start(Direction::to_host, copies));
    binding_.reset();
    ready_.speed->copying_share =
        (device_->memory.copy_seconds() - copy_seconds_before_) / (now() - made_at_);
  }
  return copies_landed();
}

bool DeviceWorker::copies_landed() {
  guarded([&] {
    std::erase_if(copies_, [&](const auto& ticket) { return device_->memory.landed(ticket); });
  });
  return copies_.empty();
}

RangeSet DeviceWorker::resident() const {
  RangeSet rows(streams() ? stage_->tasks : Range{});
  for (const Mirror* mirror : streamed_) rows = rows.within(mirror->resident());
  return rows;
}

RangeSet DeviceWorker::newer() const {
  RangeSet rows;
  for (const Mirror* mirror : streamed_) rows.add(mirror->newer());
  return rows;
}

void DeviceWorker::write_back(const RangeSet& rows) {
  for (Mirror* mirror : streamed_) {
    for (const Range part : rows.ranges()) mirror->write_back(part);
  }
}

Range DeviceWorker::window_for(Range claim) const {
  Range window = stage_->tasks;
  for (const DeviceBinding::BoundArray& bound : binding_->arrays()) {
    if (bound.use->mapping == Mapping::segments)
      window = intersect(window, bound.mirror->reach(claim));
  }
  if (window.end % stage_->grain != 0 && window.end != stage_->tasks.end) {
    throw DeviceError(fmt::format(
        "{}: to be reproducible, {} needs {} rows on the device at once; raise `device_memory`",
        device_->name(), kernel_->subject(), stage_->grain));
  }
  return window;
}

Range DeviceWorker::open_window(Range claim) {
  if (!windows_.empty()) windows_.erase(windows_.begin());
  if (windows_.empty()) windows_.push_back(window_for(claim));
  guarded([&] {
    if (streams()) device_->memory.prepare_staging();
    if (auto ticket = device_->memory.upload(binding_->open(windows_)))
      copies_.push_back(std::move(ticket));
    if (totals_ != nullptr && stage_->emits) totals_->open_on(*device_);
    binding_->set_arguments(*ready_.kernel, kernel_->parameters, stage_->values);
  });
  return windows_.front();
}

/// Rows for the next windows travel while this one is computed, so that the bus never rests.
bool DeviceWorker::try_add_window(Range claim) {
  const bool overlaps = streams() && traits_.stages_while_running;
  if (!overlaps || std::ssize(windows_) >= binding_->max_windows()) return false;
  windows_.push_back(window_for(claim));
  binding_->pin(windows_);
  const auto reserves = [&](Mirror* mirror) { return mirror->try_reserve(windows_.back()); };
  if (guarded([&] { return std::ranges::all_of(streamed_, reserves); })) return true;
  windows_.pop_back();
  binding_->pin(windows_);
  return false;
}

Range DeviceWorker::try_stage(Range claim) {
  if (!contains(windows_.back(), claim.begin) && !try_add_window(claim)) return {};
  const Range rows = intersect(claim, windows_.back());
  if (!streams()) return rows;
  const auto lacks_rows = [&](const Mirror* mirror) {
    return !mirror->resident().gaps(rows).empty();
  };
  if (launched_ > 0 && !traits_.stages_while_running && std::ranges::any_of(streamed_, lacks_rows))
    return {};
  std::vector<Copy> copies;
  for (Mirror* mirror : streamed_) mirror->plan_upload(rows, copies);
  claims_.push_back({rows, device_->memory.start(Direction::to_device, copies)});
  return rows;
}

std::size_t DeviceWorker::claims_in_transit() {
  guarded([&] {
    while (!claims_.empty() && device_->memory.landed(claims_.front().ticket)) claims_.pop_front();
  });
  return claims_.size();
}

double DeviceWorker::staging_rate() const {
  return streams() ? device_->memory.staging_rate() / static_cast<double>(streamed_row_bytes_)
                   : infinite;
}

void DeviceWorker::launch(int slots, Index work_budget) {
  launch_ = guarded([&] {
    return device_->mailboxes.launch(ready_.kernel->kernel, slots, ready_.kernel->group_size,
                                     work_budget);
  });
  launched_ = slots;
}

bool DeviceWorker::launch_ended() {
  return guarded([&] { return has_ended(launch_); });
}

void DeviceWorker::finish_launch(const RangeSet& computed) {
  const std::span launched = mailboxes().first(std::exchange(launched_, 0));
  for (const DeviceBinding::BoundArray& bound : binding_->arrays()) {
    if (bound.use->mapping == Mapping::segments && !bound.use->written.empty())
      guarded([&] { bound.mirror->written(computed); });
  }
  for (const Mailbox& mailbox : launched) {
    if (mailbox.failure().code != 0) throw_failed_check(*kernel_->source, mailbox.failure());
  }
}

}  // namespace scfree::detail
