#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "engine/device_selector.hpp"
#include "patterns/batch/batch_pipeline.hpp"
#include "patterns/batch/host_workers.hpp"
#include "patterns/batch/task_queue.hpp"
#include "schedule/claims.hpp"

namespace scfree::detail {

/// The master's account of one kind: the tasks that wait, and the workers that share them. A CPU
/// slot runs all three steps of its tasks, which so stay in its caches; only a device's are packed.
class KindQueue {
 public:
  /// `has_compute_step` is false for tasks that any thread may run, even a borrowed one.
  KindQueue(Context& context, SubmitQueue& submit_queue, const Kind& kind, bool has_compute_step);
  KindQueue(const KindQueue&) = delete;
  KindQueue& operator=(const KindQueue&) = delete;

  const Kind& kind() const { return *kind_; }
  TaskQueue& queue() { return queue_; }
  bool is_busy() const;
  void count_seconds(double seconds);

  /// The devices that have become ready for it, in a batcher that has been at work for `seconds`.
  std::vector<ReadyDevice> select_devices(double seconds, int slots);
  void add_device(const ReadyDevice& ready, BatchPipeline& pipeline);
  CorePlan plan_cores(std::span<const ReadyDevice> devices) const {
    return selector_->plan_cores(devices);
  }
  /// The CPU slots that it takes to keep its devices supplied with the tasks that there are.
  double slots_for_devices() const;

  /// Flushes what has gathered since before `deadline`, and gives workers their shares. The first
  /// `computing_slots` of `host` may compute. Returns whether it gave out any.
  bool serve(HostWorkers& host, int computing_slots, double deadline);

 private:
  bool is_worth_it(const DeviceQueue& target) const;
  void count_idle_time(Index served);
  void list_claimants(int computing_slots);
  Index claim(std::size_t claimant) const;
  Index serve_device(DeviceQueue& target, std::size_t claimant);
  Index serve_cpu(HostWorkers& host, int computing_slots);
  HostTask take_host_task(Index count);

  Context* context_;
  SubmitQueue* submit_queue_;
  const Kind* kind_;
  std::string_view name_;  // In the trace.

  std::size_t devices_found_ = 0;
  std::optional<DeviceSelector> selector_;
  bool cpu_computes_;
  TaskQueue queue_;
  RateMeter cpu_slot_;  // Whole tasks a second.
  Claimant cpu_;
  ProbeTimer cpu_idle_;
  std::deque<DeviceQueue> device_queues_;
  std::vector<DeviceQueue*> open_queues_;
  std::vector<Claimant> claimants_;  // One for each open device queue, then the CPU if it computes.
};

}  // namespace scfree::detail
