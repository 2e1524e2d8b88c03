#pragma once

#include <list>
#include <optional>

#include "engine/device_worker.hpp"
#include "schedule/master.hpp"

namespace scfree::detail {

/// What some of a rank's workers do in a pass.
struct Assignment {
  /// One device or the CPU, which then owns the stages' data; or all, which share a pool of tasks.
  std::vector<ReadyDevice> devices{};
  bool on_cpu = false;
  bool is_shared = false;
  std::vector<Stage> stages{};
  Index elements = 0;  ///< For the report, whatever the tasks are.
  double work = 0;     ///< For the load balancer.

  /// Of the one worker.
  std::size_t worker_number() const { return devices.empty() ? 0 : devices.front().device->number; }
};

/// What the pipelines of one pass have in common.
struct PassSetup {
  Context* context;
  const Kernel* kernel;
  LoopTotals* totals;
  WorkerSpeeds* speeds;
  CorePlan cores;
  bool has_devices;
};

/// Runs an assignment's stages in turn, each under a master: as a rule the interior, which need not
/// wait for the halos, and then the boundary. When it ends, no slot runs and no copy is under way.
class WorkerPipeline {
 public:
  WorkerPipeline(const PassSetup& setup, Assignment assignment);
  WorkerPipeline(const WorkerPipeline&) = delete;
  WorkerPipeline& operator=(const WorkerPipeline&) = delete;
  ~WorkerPipeline();

  const Assignment& assignment() const { return assignment_; }

  /// Does what can be done without waiting. Returns whether anything happened.
  bool advance(bool halos_arrived, double time);
  bool done() const { return next_ == assignment_.stages.size(); }

  /// The share of the running stage's tasks that workers have claimed.
  double claimed_share() const;
  /// Some of the others.
  Range unclaimed_rows() const { return master_ ? master_->unclaimed_rows() : Range{}; }
  /// Adds a device to the running stage of a shared assignment.
  void join(const ReadyDevice& ready);

  /// Once it is done: counts its elements, and says how it went.
  TimingSample finish();

 private:
  Stage& stage() { return assignment_.stages[next_]; }
  DeviceWorker& add_worker(const ReadyDevice& ready);
  WorkerStats& owners_stats() const;
  void begin_stage();
  void add_cpu_slots(CorePlan cores);
  void run_on_cpu(int slot, Range task);

  PassSetup setup_;
  Assignment assignment_;
  std::string_view label_;  // In the trace.
  Index elements_before_;
  std::size_t next_ = 0;  // Of the stages.
  double stage_begun_ = 0;
  double busy_seconds_ = 0;
  bool has_prefetched_ = false;
  CpuTask cpu_task_ = [this](int slot, Range task) { run_on_cpu(slot, task); };
  std::list<DeviceWorker> workers_;
  std::optional<Master> master_;
};

/// The policy that the user has chosen, for a pass of `shape`.
inline std::unique_ptr<Policy> make_policy(const Context& context, StageShape shape) {
  if (!shape.chunk) shape.chunk = context.chunk;
  return context.policy.make(shape);
}

}  // namespace scfree::detail
