// How a pass uses the cores.
#pragma once

#include <vector>

#include "patterns/recruiter.hpp"
#include "schedule/clock.hpp"
#include "schedule/master.hpp"

namespace scfree::detail {

struct CorePlan {
  int threads = 0;
  bool master_works = false;  ///< It is itself a CPU slot, between sweeps.
  bool master_spins = false;  ///< It has a core to itself.

  int slots() const { return threads + (master_works ? 1 : 0); }
  /// With no core of its own, the master soon sleeps, and so leaves its core to a slot.
  Backoff masters_backoff() const {
    return Backoff(master_spins ? infinite : master_works ? 1e-3 : 0);
  }
};

/// Throws `InputError` if nothing can run `routine`.
CorePlan plan_cores(const Machine& machine, const Routine& routine,
                    const std::vector<Recruit>& recruits);

/// What a pass gives its CPU slots to do.
struct CpuWork {
  const CpuTask* task;  ///< It must outlive the pass.
  Index full_task;
  bool beside_devices;
};

/// Puts the CPU slots of `cores` to work for `master`, with the speeds in `record`.
void add_cpu_slots(Master& master, Machine& machine, CorePlan cores, LoopRecord& record,
                   const CpuWork& work);

/// The most work-groups that `accelerator` may run at once.
int most_slots(const Machine& machine, Accelerator& accelerator);

}  // namespace scfree::detail
