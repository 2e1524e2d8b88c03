#pragma once

#include <functional>
#include <span>

#include "base/scratch_memory.hpp"
#include "device/thread_pool.hpp"
#include "workers/device_pool.hpp"

namespace scfree::detail {

/// How a pass uses the cores.
struct CorePlan {
  int threads = 0;
  bool master_works = false;  ///< It is itself a CPU slot, between its rounds.
  bool master_spins = false;  ///< It has a core to itself.

  int slots() const { return threads + (master_works ? 1 : 0); }

  /// With no core of its own, the master soon sleeps, and so leaves its core to a slot.
  Backoff masters_backoff() const {
    return Backoff(master_spins ? infinite : master_works ? 1e-3 : 0);
  }
};

/// A rank's CPU slots, and how its cores are shared with devices.
class CpuPool {
 public:
  CpuPool(const Settings& settings, const DevicePool& devices, Trace& trace);

  /// How many may run the user's functions. With none, there are still threads for other work.
  int slots() const { return slots_; }
  MasterSlot& master_slot() { return master_slot_; }
  ThreadPool& threads() { return threads_; }
  /// The slots' lanes of the trace, if there is one.
  Track* track() const { return track_; }

  /// What a slot's totals took in an earlier loop.
  ScratchMemory& spare_memory(int slot) { return spare_memory_[slot]; }

  /// For a pass on `devices`, and if it `has_cpu_code` on the slots.
  CorePlan plan_cores(bool has_cpu_code, std::span<const Device* const> devices) const;

  /// The most work-groups that `device` may run at once.
  int max_groups(DeviceContext& device) const;

  /// The runtime's own work between passes, which is not reported. All parts but the last begin and
  /// end on a multiple of `grain`, the least that is worth handing over.
  void parallel_for(Index count, Index grain, const std::function<void(Range)>& body);

 private:
  /// The cores that OpenCL devices on the CPU may take, each.
  int cores_for_opencl() const { return std::max(1, settings_->cores - slots_); }
  void fork_join(int count, const std::function<void()>& work);

  const Settings* settings_;
  int slots_;
  int thread_count_;
  Track* track_;
  MasterSlot master_slot_;
  std::vector<ScratchMemory> spare_memory_;
  ThreadPool threads_;
};

}  // namespace scfree::detail
