#include "engine/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "cluster/launcher.hpp"
#include "codegen/reproducible.hpp"
#include "device/signal_handlers.hpp"
#include "schedule/policy.hpp"

namespace scfree::detail {

Machine::Machine(const Options& options, std::shared_ptr<Ranks> ranks)
    : ranks_(std::move(ranks)),
      settings_(options, ranks_->node()),
      cores_(settings_.node.cores()),
      host_budget_(settings_.host_memory, settings_.node.node.count),
      trace_(options.trace),
      accelerators_(start_required_devices()),
      cpu_slots_(
          settings_.cpu_threads.value_or(shares_cores_with_opencl() ? (cores_ + 1) / 2 : cores_)),
      cores_for_opencl_(std::max(1, cores_ - cpu_slots_)),
      cpu_track_(trace_.add_track("CPU slot", "elements", cpu_slots_ + 1)),
      threads_(cpu_slots_, settings_.node.processors),
      start_begun_(devices_required() || settings_.path == Path::cpu) {
  if (const auto why = settings_.reproducible ? why_host_is_irreproducible() : std::nullopt)
    throw InputError("results cannot be reproducible: " + *why);
  if (settings_.chunk && settings_.scheduler != Scheduler::dynamic) {
    journal_.note("--chunk has no effect without --scheduler dynamic");
  }
  if (!settings_.opencl_devices.empty() && settings_.path == Path::cpu) {
    journal_.note("--opencl-device has no effect with --device cpu");
  }
  if (settings_.node.bound_to_one_core) {
    journal_.note(
        "the launcher has bound a rank to one core; unless there is a rank for every core, pass "
        "--bind-to none to mpirun, or --cpus-per-task to srun");
  }
  if (!options.cluster && ranks_->size() == 1 && is_unconnected_slurm_task()) {
    journal_.note(
        "each of srun's tasks runs the whole job; pass it --mpi=pmix, or set SCFREE_CLUSTER=alone "
        "if that is meant");
  }
  add_device_tracks();
}

void Machine::follow_fork() {
  if (process_.load().is_current()) return;
  const auto refuse = [](std::string_view reason) {
    throw InputError(fmt::format(
        "this runtime {} when the process was forked, so only the parent can use it and its data; "
        "make a new runtime in the child",
        reason));
  };
  if (ranks_->size() > 1) refuse("was one of several ranks");
  if (!accelerators_.empty()) refuse("had OpenCL devices");
  const std::unique_lock lock(devices_mutex_, std::try_to_lock);
  if (is_busy_ || !lock) refuse("was at work");
  threads_.forget_threads();
  if (starting_.valid()) {
    std::construct_at(&starting_);  // Its destructor would wait for one of the parent's threads.
    start_begun_ = false;
  }
  process_ = Process();
}

void Machine::add_device_tracks() {
  for (const auto& accelerator : accelerators_) {
    const std::string& name = accelerator->device.name();
    const auto slots = static_cast<int>(accelerator->mailboxes.mailboxes().size());
    DeviceMemory& memory = accelerator->memory;
    Track* copies = trace_.add_track(name + " copies", "bytes", 1);
    memory.trace_in(copies, trace_.add_track(name + " staging", "bytes", memory.staging_threads()));
    accelerator->stats.track = trace_.add_track(name + " slot", "elements", slots);
  }
}

Range Machine::part(Index count, int rank) const {
  return ranks_->part(count, settings_.reproducible ? largest_grain : grain_of(count), rank);
}

bool Machine::devices_required() const {
  if (settings_.path == Path::cpu) return false;
  return settings_.path != Path::automatic || !settings_.opencl_devices.empty() ||
         settings_.cpu_threads == 0;
}

bool Machine::shares_cores_with_opencl() const {
  return std::ranges::any_of(accelerators_,
                             [](const auto& one) { return one->device.capabilities().is_cpu(); });
}

std::vector<std::unique_ptr<DeviceContext>> Machine::start_required_devices() {
  if (!devices_required()) return {};
  Started started = start_devices();
  if (started.accelerators.empty()) {
    throw DeviceError(
        "--cpu-threads 0 leaves no worker, since there is no GPU; --device=fused or "
        "--device=discrete also use an OpenCL device on the CPU");
  }
  return std::move(started.accelerators);
}

Machine::Started Machine::start_devices() const {
  Started started;
  // Unless devices were asked for, one that is broken is only left out.
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const DeviceError& error) {
      if (devices_required()) throw;
      started.notes.push_back(fmt::format("left out {}", error.what()));
    }
  };
  std::vector<Capabilities> chosen;
  attempt([&] { chosen = choose_devices(discover_devices(settings_), settings_); });
  for (const Capabilities& capabilities : chosen) {
    attempt([&] {
      started.accelerators.push_back(translate_errors(capabilities.name, [&] {
        const DriverSignalGuard signals;
        return std::make_unique<DeviceContext>(capabilities, settings_, cores_);
      }));
    });
  }
  return started;
}

void Machine::begin_starting_devices() {
  if (std::exchange(start_begun_, true)) return;
  try {
    check_drivers_can_run();
  } catch (const DeviceError& error) {
    journal_.note(fmt::format("did not look for GPUs: {}", error.what()));
    return;
  }
  starting_ = std::async(std::launch::async, [this] { return start_devices(); });
}

void Machine::admit_devices(bool wait) {
  if (wait) begin_starting_devices();
  if (!(wait ? starting_.valid() : devices_are_ready())) return;
  Started started = starting_.get();
  accelerators_ = std::move(started.accelerators);
  add_device_tracks();
  for (std::string& note : started.notes) journal_.note(std::move(note));
}

bool Machine::devices_are_ready() const {
  return starting_.valid() &&
         starting_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Prospect Machine::prospect() const {
  if (std::ssize(accelerators_) > losses_) return Prospect::present;
  return !start_begun_ || starting_.valid() ? Prospect::possible : Prospect::none;
}

bool Machine::retire_failed_devices() {
  const Index before = losses_;
  for (const auto& accelerator : accelerators_) {
    const Device& device = accelerator->device;
    if (!device.has_failed() || accelerator->is_lost || !settings_.survives_faults()) continue;
    accelerator->is_lost = true;
    ++losses_;
    accelerator->memory.forget();
    journal_.note(fmt::format("{} failed{}, and the run goes on without it: {}", device.name(),
                              ranks_->size() > 1 ? fmt::format(" on rank {}", ranks_->rank()) : "",
                              device.failure()));
  }
  return losses_ > before;
}

void Machine::use_arrays(const std::function<void()>& attempt) {
  follow_fork();
  if (in_loop_) {
    throw InputError(
        "an array cannot be made, read or written while its runtime is running a loop, or making "
        "or reading a grid or a mesh");
  }
  const auto lock = lock_devices();
  array_history_.run(attempt);
}

void Machine::release_after_loop(std::shared_ptr<Checkpointable> kept) {
  const std::lock_guard lock(released_mutex_);
  released_.push_back(std::move(kept));
}

const Device* Machine::sharer() const {
  for (const auto& accelerator : accelerators_) {
    const Device& device = accelerator->device;
    if (!accelerator->is_lost && device.path() == Path::fused && device.sharing() != Sharing::none)
      return &device;
  }
  return nullptr;
}

Report Machine::report() const {
  Report report = journal_.summary();
  for (const auto& accelerator : accelerators_) {
    const Device& device = accelerator->device;
    report.workers.push_back(
        describe_worker(device, accelerator->stats, accelerator->memory.bytes_copied()));
  }
  for (WorkerReport& worker : report.workers) worker.rank = ranks_->rank();
  if (trace_.overflowed())
    report.notes.emplace_back("the trace is full, and lacks the end of the run");
  return report;
}

Machine::Turn::Turn(Machine& machine) : machine_(&machine) {
  machine.follow_fork();
  if (machine.is_busy_.exchange(true)) {
    throw InputError(
        "this runtime is already running a loop, making or reading a grid, or has a batcher that "
        "is yet to be waited for; a runtime runs one at a time");
  }
}

Machine::LoopTurn::~LoopTurn() {
  machine_->in_loop_ = false;
  std::vector<std::shared_ptr<Checkpointable>> released;
  const std::lock_guard lock(machine_->released_mutex_);
  released.swap(machine_->released_);
}

}  // namespace scfree::detail
