#pragma once

#include <algorithm>
#include <set>
#include <utility>

#include "device/mailbox_bank.hpp"
#include "memory/device_memory.hpp"

namespace scfree::detail {

/// A started device, with everything that serves all of its loops.
struct DeviceContext : Device {
  /// Takes what a `Device` is made from: `Capabilities`, or the original of a twin.
  template <class From>
  DeviceContext(const From& from, const Settings& settings, std::size_t worker_number)
      : Device(from, settings),
        number(worker_number),
        memory(*this, settings.device_memory, staging_threads(settings)),
        mailboxes(*this, queue(), settings.groups.value_or(capabilities().usual_groups())) {
    // Pinning takes milliseconds, for which a running loop's master must not be away.
    if (path() == Path::discrete && !capabilities().is_cpu()) memory.prepare_staging();
  }

  /// Whether it works in memory of its own, and so is taken to leave the CPU far behind.
  bool has_own_memory() const { return !capabilities().unified_memory && path() == Path::discrete; }

  bool is_usable() const { return !is_lost && !miscompilation; }

  std::size_t number;  ///< Among the workers, of which the CPU is 0.
  DeviceMemory memory;
  MailboxBank mailboxes;
  WorkerStats stats;
  bool is_lost = false;  ///< It has failed, and nothing uses it any more.
  /// What its driver has got wrong. No further loop runs on it, but what it holds is still good.
  std::optional<std::string> miscompilation;
  std::set<std::string> cases_passed;  ///< The fixed cases that need not be looked up again.

 private:
  /// One thread fills pinned memory at about a tenth of a fast bus's rate.
  /// Beside CPU slots they take at most half of the cores.
  static int staging_threads(const Settings& settings) {
    return settings.cpu_threads == 0 ? std::clamp(settings.cores - 2, 1, 12)
                                     : std::clamp(settings.cores / 2, 1, 8);
  }
};

}  // namespace scfree::detail
