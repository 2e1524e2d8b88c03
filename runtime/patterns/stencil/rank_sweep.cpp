#include "patterns/stencil/rank_sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <set>

#include "codegen/kernel_writer.hpp"
#include "codegen/reproducible.hpp"
#include "codegen/user_text.hpp"
#include "patterns/stencil/stencil_source.hpp"

namespace scfree::detail {
namespace {

SweepRecord& record_of(Machine& machine, const std::string& key, const GridShape& shape) {
  std::any& own = machine
                      .record(fmt::format("{} on {} {} {}", key, shape.extents.z, shape.extents.y,
                                          shape.extents.x))
                      .own;
  return own.has_value() ? std::any_cast<SweepRecord&>(own) : own.emplace<SweepRecord>();
}

/// An integer may bound a loop over offsets, which is many times as fast if it is a constant. Or it
/// may count the calls, and must not cause a build each time. So the first few values are compiled
/// in.
std::string integers_to_fix(Machine& machine, const Stencil& stencil) {
  constexpr std::size_t max_builds = 3;
  using Seen = std::set<std::string>;
  std::string integers;
  for (const Parameter& parameter : stencil.parameters().all())
    integers += parameter.integer_text().value_or("");
  if (integers.empty()) return {};
  std::any& own = machine.record(stencil.key()).own;
  Seen& seen = own.has_value() ? std::any_cast<Seen&>(own) : own.emplace<Seen>();
  if (seen.size() < max_builds) seen.insert(integers);
  return seen.contains(integers) ? integers : "";
}

/// How a device is assumed to compare with the CPU until both are measured.
double first_weight(const Device& device) {
  constexpr double gpu_with_its_own_memory = 31;
  const bool strong = !device.capabilities().unified_memory && device.path() == Path::discrete;
  return strong ? gpu_with_its_own_memory : 1;
}

}  // namespace

bool follows_speed(const Settings& settings, bool moved) {
  return settings.scheduler != Scheduler::static_even &&
         !(settings.scheduler == Scheduler::static_profiled && moved);
}

RankSweep::RankSweep(Machine& machine, const StencilLoop& loop)
    : machine_(&machine),
      stencil_(machine, loop),
      totals_(machine, stencil_.parameters()),
      fixed_integers_(integers_to_fix(machine, stencil_)),
      key_(stencil_.key() + fixed_integers_),
      loop_record_(&machine.record(key_)),
      record_(&record_of(machine, stencil_.key(), stencil_.shape())),
      selector_(machine, *this, *loop_record_) {
  if (std::ranges::any_of(record_->devices, [](const auto& one) { return one.first->is_lost; })) {
    record_->devices.clear();
    record_->cpu_share = 1;
    record_->workers.restart();
  }
  if (machine.cpu_slots() == 0) {
    record_->cpu_share = 0;
  } else if (record_->cpu_depth == 0) {
    record_->cpu_depth = CpuPlan::best_depth(stencil_, machine.settings().register_bytes());
  }
}

std::optional<std::string> RankSweep::unsupported_reason(const DeviceContext& accelerator) const {
  return unsupported_reason_for(*stencil_.loop().source, stencil_.parameters().all(), accelerator,
                                true);
}

DevicePlan RankSweep::plan_for(const Capabilities& capabilities) const {
  return DevicePlan::choose(stencil_, capabilities, machine_->settings().group_size);
}

std::optional<std::string> RankSweep::irreproducibility() const {
  return why_irreproducible(*stencil_.loop().source, stencil_.parameters().all());
}

KernelPlan RankSweep::plan(const Capabilities& capabilities, int /*group_size*/) const {
  return plan_stencil_kernel(stencil_, plan_for(capabilities), capabilities,
                             !fixed_integers_.empty());
}

/// What it takes to bring the rank's whole slab to a device and back.
double RankSweep::moving_seconds(const DeviceContext& accelerator) const {
  const GridData& grid = *stencil_.fields().front().grid;
  if (grid.current().addressed_by(accelerator.device)) return 0;
  const Index bytes = grid.slab().size() * grid.shape().layer_cells() * stencil_.traffic_bytes();
  return static_cast<double>(bytes) / accelerator.memory.staging_rate();
}

/// A device that was not asked for joins once the work is worth moving the layers to it.
void RankSweep::admit(double seconds_left) {
  const Settings& settings = machine_->settings();
  bool joined = false;
  std::erase_if(waiting_, [&](const ReadyDevice& recruit) {
    const DeviceContext& accelerator = *recruit.accelerator;
    if (!record_->devices.contains(&accelerator)) {
      const bool fits = room_for_layers(stencil_, accelerator, totals_.bytes_on(accelerator)) >
                        Index{2} * stencil_.reach().z;
      const bool pays =
          !selector_.hopeful() || record_->seconds + seconds_left >= moving_seconds(accelerator);
      if (!machine_->devices_required() && !fits) {
        machine_->journal().note(
            fmt::format("left out {}: the layers that one step of {} needs do not fit its memory",
                        accelerator.device.name(), subject()));
        return true;
      }
      if (!pays) return false;
      joined = true;
    }
    devices_.push_back({recruit, plan_for(accelerator.device.capabilities()),
                        &record_->devices[&accelerator].sounding_passes});
    return true;
  });
  if (!joined) return;
  const bool even = settings.scheduler == Scheduler::static_even;
  record_->cpu_share = machine_->cpu_slots() == 0 ? 0
                       : even                     ? static_cast<double>(devices_.size())
                                                  : 1;
  for (auto& [accelerator, device] : record_->devices)
    device.share = even ? 1 : first_weight(accelerator->device);
  record_->workers.restart();
}

int RankSweep::prepare(Index steps_left) {
  const double seconds_left = step_seconds_ * static_cast<double>(steps_left);
  for (const ReadyDevice& recruit : selector_.recruit(seconds_left)) waiting_.push_back(recruit);
  admit(seconds_left);

  // The CPU runs any depth, and a device's kernel only up to its own.
  depth_ = std::numeric_limits<int>::max();
  for (const StencilDevice& device : devices_) {
    const DeviceContext& accelerator = *device.recruit.accelerator;
    if (record_->devices[&accelerator].share == 0) continue;
    // Halos should take no more than half of what streams through a device.
    const Index fitting = room_for_layers(stencil_, accelerator, totals_.bytes_on(accelerator)) /
                          std::max(1, 4 * stencil_.reach().z);
    depth_ = std::min(depth_, static_cast<int>(std::clamp<Index>(fitting, 1, device.plan.depth)));
  }
  if (depth_ == std::numeric_limits<int>::max()) depth_ = record_->cpu_depth;
  return depth_;
}

/// Of each device, and then of the CPU.
std::vector<double> RankSweep::shares() const {
  std::vector<double> shares;
  shares.reserve(devices_.size() + 1);
  for (const StencilDevice& device : devices_)
    shares.push_back(record_->devices[device.recruit.accelerator].share);
  // The devices that had every layer may still be building for other integers.
  const bool unclaimed = std::ranges::count(shares, 0.0) == std::ssize(shares);
  shares.push_back(unclaimed ? 1 : record_->cpu_share);
  return shares;
}

/// Afterwards the only layers that the host lacks are those that a device is to compute again.
std::vector<DeviceLayers> RankSweep::prepare_arrays(const Borders& borders) {
  std::vector<DeviceLayers> working;
  for (int i = 0; i < std::ssize(devices_); ++i) {
    if (!slab_of(borders, i).empty())
      working.push_back({devices_[i].recruit.accelerator, slab_of(borders, i)});
  }
  for (const Field& field : stencil_.fields()) {
    if (field.updated) field.grid->next().invalidate(field.grid->next().all_rows());
    ArrayData& array = field.grid->current();
    for (const auto& accelerator : machine_->accelerators()) {
      Mirror* mirror = array.find_mirror(accelerator->memory);
      if (mirror == nullptr) continue;
      const auto own = std::ranges::find(working, accelerator.get(), &DeviceLayers::accelerator);
      RangeSet others(array.all_rows());
      if (own != working.end()) others.remove(own->layers);
      for (const Range layers : others.ranges()) mirror->write_back(layers);
    }
  }
  return working;
}

double RankSweep::run_pass(PassSteps steps, double passes_left) {
  Halos halos(*machine_, stencil_, steps.count);
  const Borders borders = split_layers(stencil_.fields().front().grid->slab(), shares());
  const std::vector<DeviceLayers> working = prepare_arrays(borders);
  const double start = now();

  std::vector<ReadyDevice> recruits;
  for (int i = 0; i < std::ssize(devices_); ++i) {
    if (!slab_of(borders, i).empty()) recruits.push_back(devices_[i].recruit);
  }
  const Range cpu_layers = slab_of(borders, static_cast<int>(devices_.size()));
  const CorePlan cores =
      borders.front() == borders.back() ? CorePlan{} : plan_cores(*machine_, *this, recruits);
  const PassContext pass{machine_, &stencil_, &halos, steps,
                         machine_->trace().enabled() ? machine_->trace().keep(name()) : ""};
  std::deque<DeviceSlab> on_devices;
  std::optional<CpuSlab> on_cpu;
  std::vector<Slab*> slabs(devices_.size() + 1);
  for (int i = 0; i < std::ssize(devices_); ++i) {
    if (slab_of(borders, i).empty()) continue;
    DeviceSlab& slab = on_devices.emplace_back(pass, slab_of(borders, i), devices_[i], totals_,
                                               cores.master_spins);
    slabs[i] = &slab;
    if (stencil_.periodic() && slab_of(borders, i) == stencil_.shape().layers() &&
        machine_->ranks().size() == 1 && !slab.streams())
      halos.leave_to_device();
  }
  if (!cpu_layers.empty()) {
    if (!cpu_.plan || cpu_.plan->depth != depth_) {
      cpu_.sweepers.clear();
      cpu_.sweepers.resize(machine_->cpu_slots() + 1);
      cpu_.plan.emplace(stencil_, depth_, machine_->settings().register_bytes());
    }
    slabs.back() = &on_cpu.emplace(pass, cpu_layers, cores, *loop_record_, cpu_, totals_);
  }

  for (DeviceSlab& slab : on_devices) slab.open();
  halos.start(working);
  serve(halos, slabs, cores.masters_backoff());
  for (DeviceSlab& slab : on_devices) slab.collect();
  filled_halos_ = halos.left_to_device() ? 0 : halos.depth();

  std::vector<Balance::TimingSample> laps;
  laps.reserve(slabs.size());
  for (Slab* slab : slabs)
    laps.push_back(slab != nullptr ? slab->finish(start) : Balance::TimingSample{});
  const double seconds = now() - start;
  step_seconds_ = seconds / steps.count;
  record_->seconds += seconds;
  loop_record_->seconds += seconds;
  machine_->journal().loop_seconds += seconds;
  machine_->trace().add_step(
      pass.name, start,
      (borders.back() - borders.front()) * stencil_.shape().layer_cells() * steps.count);
  if (machine_->cpu_slots() == 0) laps.pop_back();
  if (laps.size() > 1 && borders.front() < borders.back()) review(laps, passes_left);
  return seconds;
}

void RankSweep::commit_pass() {
  for (const Field& field : stencil_.fields()) {
    field.updated ? field.grid->advance()
                  : field.grid->note_halos(filled_halos_, stencil_.periodic());
  }
}

void RankSweep::serve(Halos& halos, std::span<Slab* const> slabs, Backoff backoff) const {
  for (bool done = false; !done;) {
    bool progressed = halos.advance();
    done = halos.arrived();
    for (Slab* slab : slabs) {
      if (slab == nullptr) continue;
      progressed |= slab->advance(now());
      done &= slab->done();
    }
    if (!done) progressed ? backoff.reset() : backoff.wait();
  }
}

void RankSweep::review(std::span<const Balance::TimingSample> laps, double passes_left) {
  if (!follows_speed(machine_->settings(), record_->workers_moved)) return;
  double moving = 0;
  for (const StencilDevice& device : devices_)
    moving = std::max(moving, moving_seconds(*device.recruit.accelerator));
  const auto shares = record_->workers.review(laps, passes_left, moving);
  if (!shares) return;
  for (std::size_t i = 0; i < devices_.size(); ++i)
    record_->devices[devices_[i].recruit.accelerator].share = (*shares)[i];
  record_->cpu_share = machine_->cpu_slots() > 0 ? shares->back() : 0;
  record_->workers.restart();
  record_->workers_moved = true;
}

}  // namespace scfree::detail
