#pragma once

#include <algorithm>
#include <utility>

#include "device/device.hpp"
#include "device/mailbox_bank.hpp"
#include "memory/device_memory.hpp"
#include "schedule/speed.hpp"

namespace scfree::detail {

/// A started device, with everything that serves all of its loops.
struct DeviceContext {
  /// More than a GPU's compute unit may run at once; launches find out how many it does.
  static constexpr int groups_per_gpu_unit = 8;

  DeviceContext(Capabilities capabilities, const Settings& settings, int cores)
      : device(std::move(capabilities), settings),
        memory(device, settings.device_memory, staging_threads(settings, cores)),
        mailboxes(device, device.queue(),
                  settings.groups.value_or(default_groups(device.capabilities()))) {
    // Pinning takes milliseconds, for which a running loop's master must not be away.
    if (device.path() == Path::discrete && !device.capabilities().is_cpu())
      memory.prepare_staging();
  }

  static int default_groups(const Capabilities& capabilities) {
    return capabilities.compute_units * (capabilities.is_cpu() ? 1 : groups_per_gpu_unit);
  }

  /// One thread fills pinned memory at about a tenth of a fast bus's rate.
  /// Beside CPU slots they take at most half of the cores.
  static int staging_threads(const Settings& settings, int cores) {
    return settings.cpu_threads == 0 ? std::clamp(cores - 2, 1, 12) : std::clamp(cores / 2, 1, 8);
  }

  Device device;
  DeviceMemory memory;
  MailboxBank mailboxes;
  WorkerStats stats;
  bool is_lost = false;  ///< It has failed, and nothing uses it any more.
};

}  // namespace scfree::detail
