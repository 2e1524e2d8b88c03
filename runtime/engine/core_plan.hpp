// How a pass uses the cores.
#pragma once

#include <vector>

#include "base/clock.hpp"
#include "engine/device_selector.hpp"
#include "schedule/master.hpp"

namespace scfree::detail {

struct CorePlan {
  int threads = 0;
  bool master_works = false;  ///< It is itself a CPU slot, between rounds.
  bool master_spins = false;  ///< It has a core to itself.

  int slots() const { return threads + (master_works ? 1 : 0); }
  /// With no core of its own, the master soon sleeps, and so leaves its core to a slot.
  Backoff masters_backoff() const {
    return Backoff(master_spins ? infinite : master_works ? 1e-3 : 0);
  }
};

/// Throws `InputError` if nothing can run `routine`.
CorePlan plan_cores(const Machine& machine, const Routine& routine,
                    const std::vector<ReadyDevice>& recruits);

/// What a pass gives its CPU slots to do.
struct CpuWork {
  const CpuTask* task;  ///< It must outlive the pass.
  Index full_task;
  bool beside_devices;
};

/// Puts the CPU slots of `cores` to work for `master`, with the speeds in `record`.
void add_cpu_slots(Master& master, Machine& machine, CorePlan cores, KernelStats& record,
                   const CpuWork& work);

/// The most work-groups that `accelerator` may run at once.
int max_slots(const Machine& machine, DeviceContext& accelerator);

}  // namespace scfree::detail
