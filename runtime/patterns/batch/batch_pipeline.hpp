#pragma once

#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include <scfree/batch_options.hpp>

#include "engine/device_worker.hpp"
#include "patterns/batch/host_workers.hpp"
#include "patterns/batch/staging_buffer.hpp"
#include "patterns/batch/table_cache.hpp"
#include "patterns/batch/task_queue.hpp"
#include "schedule/master.hpp"

namespace scfree::detail {

class BatchPipeline;

/// One kind on one device: its kernel, and what has been measured of it.
struct DeviceQueue {
  const Kind* kind;
  TaskQueue* queue;
  BatchPipeline* pipeline;
  ReadyDevice ready;
  RateMeter computing{};  ///< Tasks a second, of the whole device.
  RateMeter packing{};    ///< Tasks a second, of a CPU slot.
  RateMeter unpacking{};
  Index in_hand = 0;
  Index claimed = 0;
  Index batches = 0;  ///< That have ended.
  double weight = 0;  ///< In a static split.
  bool closed = false;
  ProbeTimer idle{};  ///< Runs while other workers take all of the tasks.

  /// What a task costs the CPU slots; 0 until that is measured.
  double handling_seconds() const {
    return packing.rate() > 0 && unpacking.rate() > 0 ? 1 / packing.rate() + 1 / unpacking.rate()
                                                      : 0;
  }
};

/// Takes batches through one device. CPU slots pack a batch, it goes to the device, a pass computes
/// it, it comes back, and CPU slots unpack it. Several batches are at different phases at once.
class BatchPipeline {
 public:
  BatchPipeline(Context& context, DeviceContext& device, SubmitQueue& submit_queue,
                const BatchOptions& options);
  BatchPipeline(const BatchPipeline&) = delete;
  BatchPipeline& operator=(const BatchPipeline&) = delete;
  /// No host task of its own may be running.
  ~BatchPipeline();

  const DeviceContext& device() const { return *device_; }
  /// The tasks in a full batch.
  Index capacity(const DeviceQueue& target) const;
  /// Whether to start a batch of `tasks` now: a small one only if the device would soon be idle.
  bool wants(const DeviceQueue& target, Index tasks) const;
  /// Why it can never run `task`, if it cannot.
  std::optional<std::string> unsupported_reason(const Task& task) const;

  /// Starts a batch of up to `count` tasks from the target's queue, as far as the cache has
  /// room for their tables. Returns how many.
  Index load(DeviceQueue& target, Index count);
  /// Moves every batch on, or back to its queue if the device is lost. Returns whether anything
  /// happened.
  bool advance(HostWorkers& host, bool master_spins, double time);
  /// Whether it has host tasks that no slot had room for.
  bool wants_host() const;
  bool is_idle() const { return under_way_.empty(); }

 private:
  enum class Phase { packing, leaving, landed, computing, returning, unpacking };

  /// Tables that have a place in the cache, and are not there yet.
  struct NewTables {
    std::vector<Copy> uploads;  // Until they start.
    std::vector<std::shared_ptr<const TableHold>> holds;
  };

  struct Batch {
    explicit Batch(BatchPipeline& pipeline);

    StagingBuffer inputs;
    StagingBuffer outputs;
    DeviceQueue* target = nullptr;
    Index number = 0;
    Phase phase = Phase::packing;
    std::vector<TaskPointer> tasks;
    Index handed_out = 0;  // Tasks, in this phase's host tasks.
    Index handled = 0;
    NewTables tables;
    StagingRing::Ticket upload;

    Index size() const { return std::ssize(tasks); }
  };

  bool make_room(Batch& batch, Index count);
  void fill(Batch& batch, TaskQueue& queue, Index count);
  bool place_tables(Batch& batch, const Task& task);
  bool advance(Batch& batch, HostWorkers& host, bool master_spins, double time);
  bool is_right(const Batch& batch);
  static bool needs_device(const Batch& batch);
  void salvage(Batch& batch, double time);
  bool hand_out(Batch& batch, HostWorkers& host);
  void handle(Batch& batch, Range tasks, bool packs) const;
  static void hand_over_buffers(Batch& batch, Direction side);
  void begin_stage(Batch& batch, bool master_spins);
  void end_stage(Batch& batch, double time);
  void stop_stage();

  Context* context_;
  DeviceContext* device_;
  SubmitQueue* submit_queue_;
  Index batch_size_;
  Index batch_bytes_;
  cl::CommandQueue return_queue_;  // So that the bus works both ways at once.
  TableCache cache_;
  cl::Buffer cache_buffer_;
  NewTables unsent_;                // They go with the next batch, even if their task did not fit.
  std::vector<TablePlace> places_;  // Those of the task that was loaded last.
  std::list<Batch> under_way_;      // Oldest first.
  std::list<Batch> spare_;
  Index loaded_ = 0;
  Index computed_ = 0;
  bool draining_ = false;  // So that buffers can be replaced.

  Stage stage_;
  std::optional<DeviceWorker> worker_;
  std::optional<Master> master_;
  double stage_begun_ = 0;
};

}  // namespace scfree::detail
