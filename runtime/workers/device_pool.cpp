#include "workers/device_pool.hpp"

#include <fmt/format.h>

#include "device/discovery.hpp"
#include "device/signal_handlers.hpp"

namespace scfree::detail {

DevicePool::DevicePool(const Settings& settings, const Ranks& ranks, Profiler& profiler,
                       const Device* original)
    : settings_(&settings),
      ranks_(&ranks),
      profiler_(&profiler),
      start_begun_(settings.requires_devices() || settings.path == Path::cpu) {
  if (original != nullptr) {
    devices_.push_back(translate_errors(
        *original, [&] { return std::make_unique<DeviceContext>(*original, settings, 1); }));
    return;
  }
  if (!settings.requires_devices()) return;
  take_in(start());
  if (devices_.empty()) {
    throw DeviceError(
        "`cpu_threads=0` leaves no worker, since there is no GPU; `device=fused` or "
        "`device=discrete` also use an OpenCL device on the CPU");
  }
}

DevicePool::Started DevicePool::start() const {
  Started started;
  // Unless devices were asked for, one that is broken is only left out.
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const DeviceError& error) {
      if (settings_->requires_devices()) throw;
      started.notes.push_back(fmt::format("left out {}", error.what()));
    }
  };
  std::vector<Capabilities> chosen;
  attempt([&] { chosen = choose_devices(discover_devices(*settings_), *settings_); });
  for (const Capabilities& found : chosen) {
    attempt([&] {
      started.devices.push_back(translate_errors(found.name, [&] {
        const DriverSignalGuard signals;
        return std::make_unique<DeviceContext>(found, *settings_, started.devices.size() + 1);
      }));
    });
  }
  return started;
}

void DevicePool::take_in(Started started) {
  devices_ = std::move(started.devices);
  for (std::string& note : started.notes) profiler_->note(std::move(note));
  Trace& trace = profiler_->trace;
  for (const auto& device : devices_) {
    const auto slots = static_cast<int>(device->mailboxes.mailboxes().size());
    DeviceMemory& memory = device->memory;
    Track* copies = trace.add_track(device->name() + " copies", "bytes", 1);
    memory.trace_in(
        copies, trace.add_track(device->name() + " staging", "bytes", memory.staging_threads()));
    device->stats.track = trace.add_track(device->name() + " slot", "elements", slots);
  }
}

const Device* DevicePool::sharer() const {
  for (const auto& device : devices_) {
    if (device->is_usable() && device->allocates_arrays()) return device.get();
  }
  return nullptr;
}

Prospect DevicePool::prospect() const {
  if (std::ssize(devices_) > losses_) return Prospect::present;
  return !start_begun_ || starting_.valid() ? Prospect::possible : Prospect::none;
}

void DevicePool::begin_starting() {
  if (std::exchange(start_begun_, true)) return;
  try {
    check_drivers_can_run();
  } catch (const DeviceError& error) {
    profiler_->note(fmt::format("did not look for GPUs: {}", error.what()));
    return;
  }
  starting_ = std::async(std::launch::async, [this] { return start(); });
}

bool DevicePool::are_ready() const {
  return starting_.valid() &&
         starting_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void DevicePool::admit(bool wait) {
  if (wait) begin_starting();
  if (wait ? starting_.valid() : are_ready()) take_in(starting_.get());
}

void DevicePool::forget_start() {
  if (!starting_.valid()) return;
  std::construct_at(&starting_);  // Its destructor would wait for one of the parent's threads.
  start_begun_ = false;
}

bool DevicePool::retire_failed() {
  const Index before = losses_;
  for (const auto& device : devices_) {
    if (!device->has_failed() || device->is_lost || !settings_->survives_faults()) continue;
    device->is_lost = true;
    ++losses_;
    device->memory.forget();
    profiler_->note(fmt::format(
        "{} failed{}, and the run goes on without it: {}", device->name(),
        ranks_->size() > 1 ? fmt::format(" on rank {}", ranks_->rank()) : "", device->failure()));
  }
  return losses_ > before;
}

}  // namespace scfree::detail
