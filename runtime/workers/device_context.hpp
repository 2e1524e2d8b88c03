#pragma once

#include <algorithm>
#include <utility>

#include "device/mailbox_bank.hpp"
#include "memory/device_memory.hpp"

namespace scfree::detail {

/// A started device, with everything that serves all of its loops.
struct DeviceContext : Device {
  DeviceContext(Capabilities found, const Settings& settings, std::size_t worker_number)
      : Device(std::move(found), settings),
        number(worker_number),
        memory(*this, settings.device_memory, staging_threads(settings)),
        mailboxes(*this, queue(), settings.groups.value_or(default_groups())) {
    // Pinning takes milliseconds, for which a running loop's master must not be away.
    if (path() == Path::discrete && !capabilities().is_cpu()) memory.prepare_staging();
  }

  /// Whether it works in memory of its own, and so is taken to leave the CPU far behind.
  bool has_own_memory() const { return !capabilities().unified_memory && path() == Path::discrete; }

  std::size_t number;  ///< Among the workers, of which the CPU is 0.
  DeviceMemory memory;
  MailboxBank mailboxes;
  WorkerStats stats;
  bool is_lost = false;  ///< It has failed, and nothing uses it any more.

 private:
  /// More than a GPU's compute unit may run at once; launches find out how many it does.
  int default_groups() const {
    return capabilities().compute_units * (capabilities().is_cpu() ? 1 : 8);
  }

  /// One thread fills pinned memory at about a tenth of a fast bus's rate.
  /// Beside CPU slots they take at most half of the cores.
  static int staging_threads(const Settings& settings) {
    return settings.cpu_threads == 0 ? std::clamp(settings.cores - 2, 1, 12)
                                     : std::clamp(settings.cores / 2, 1, 8);
  }
};

}  // namespace scfree::detail
