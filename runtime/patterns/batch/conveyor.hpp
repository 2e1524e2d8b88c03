#pragma once

#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include <scfree/batch_options.hpp>

#include "patterns/batch/hands.hpp"
#include "patterns/batch/queue.hpp"
#include "patterns/batch/table_cache.hpp"
#include "patterns/batch/tray.hpp"
#include "patterns/recruiter.hpp"
#include "schedule/adaptive_policy.hpp"
#include "schedule/master.hpp"

namespace scfree::detail {

class Conveyor;

/// One kind on one device: its kernel, and what has been measured of it.
struct Route {
  const Kind* kind;
  TaskQueue* queue;
  Conveyor* conveyor;
  Recruit recruit;
  std::string_view name;  ///< In the trace.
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
/// it, it comes back, and CPU slots unpack it. Several batches are at different stages at once.
class Conveyor {
 public:
  Conveyor(Machine& machine, Accelerator& accelerator, Intake& intake, const BatchOptions& options);
  Conveyor(const Conveyor&) = delete;
  Conveyor& operator=(const Conveyor&) = delete;
  /// No errand of its own may be running.
  ~Conveyor();

  const Accelerator& accelerator() const { return *accelerator_; }
  /// The tasks in a full batch.
  Index capacity(const Route& route) const;
  /// Whether to start a batch of `tasks` now: a small one only if the device would soon be idle.
  bool wants(const Route& route, Index tasks) const;
  /// Why it can never run `task`, if it cannot.
  std::optional<std::string> obstacle(const Task& task) const;

  /// Starts a batch of up to `count` tasks from the route's queue, as far as the cache has room for
  /// their tables. Returns how many.
  Index load(Route& route, Index count);
  /// Moves every batch on, or back to its queue if the device is lost. Returns whether anything
  /// happened.
  bool advance(Hands& hands, bool master_spins, double time);
  /// Whether it has errands that no slot had room for.
  bool wants_hands() const;
  bool is_idle() const { return under_way_.empty(); }

 private:
  enum class Stage { packing, leaving, landed, computing, returning, unpacking };

  /// Tables that have a place in the cache, and are not there yet.
  struct NewTables {
    std::vector<Copy> uploads;  // Until they start.
    std::vector<std::shared_ptr<const TableHold>> holds;
  };

  struct Batch {
    explicit Batch(Conveyor& conveyor);

    Tray inputs;
    Tray outputs;
    Route* route = nullptr;
    Index number = 0;
    Stage stage = Stage::packing;
    std::vector<TaskPointer> tasks;
    Index handed_out = 0;  // Tasks, in this stage's errands.
    Index handled = 0;
    NewTables tables;
    StagingRing::Ticket upload;

    Index size() const { return std::ssize(tasks); }
  };

  class Groups;

  bool make_room(Batch& batch, Index count);
  void fill(Batch& batch, TaskQueue& queue, Index count);
  bool place_tables(Batch& batch, const Task& task);
  bool advance(Batch& batch, Hands& hands, bool master_spins, double time);
  static bool needs_device(const Batch& batch);
  void salvage(Batch& batch, double time);
  bool hand_out(Batch& batch, Hands& hands);
  void handle(Batch& batch, Range tasks, bool packs) const;
  static void pass_trays(Batch& batch, Direction side);
  void begin_pass(Batch& batch, bool master_spins);
  void end_pass(Batch& batch, double time);

  Machine* machine_;
  Accelerator* accelerator_;
  Intake* intake_;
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
  bool draining_ = false;  // So that trays can be replaced.

  AdaptivePolicy policy_{1};
  std::unique_ptr<Groups> groups_;
  std::optional<Master> pass_;
  double pass_begun_ = 0;
};

}  // namespace scfree::detail
