#pragma once

#include <any>
#include <atomic>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <scfree/runtime.hpp>

#include "base/process.hpp"
#include "base/settings.hpp"
#include "cluster/ranks.hpp"
#include "device/cpu_worker.hpp"
#include "device/thread_pool.hpp"
#include "engine/compiled_kernel.hpp"
#include "memory/host_budget.hpp"
#include "recovery/recovery_log.hpp"
#include "report/run_stats.hpp"
#include "report/trace.hpp"
#include "workers/device_context.hpp"

namespace scfree::detail {

/// What is kept of one function, at one set of shapes, from pass to pass.
struct KernelStats {
  struct OnDevice {
    std::shared_future<std::shared_ptr<CompiledKernel>>
        kernel;  ///< Valid once its build has begun.
    Speed speed;
    std::optional<double> copying_share;  ///< Of its last pass.
    bool refused = false;
  };

  Speed master_slot;
  Speed threads;
  double seconds = 0;       ///< Spent in its passes.
  bool is_checked = false;  ///< Against the language's rules, and those of reproducible mode.
  std::map<const DeviceContext*, OnDevice> devices;
  std::any own;  ///< What else its pattern keeps.
};

/// What a `Runtime` and its arrays share: the workers, and what is known of them.
class Machine {
 public:
  Machine(const Options& options, std::shared_ptr<Ranks> ranks);

  /// In the child of a fork, takes the machine over, or throws `InputError` if it depends on what
  /// only the parent has. Every call of the user's begins with this.
  void follow_fork();

  Ranks& ranks() const { return *ranks_; }
  const Settings& settings() const { return settings_; }
  /// The elements of a loop of `count` that `rank` runs. Borders fall on the loop's grain.
  Range part(Index count, int rank) const;
  Range own_part(Index count) const { return part(count, ranks_->rank()); }
  /// `rows` of an array of `count` are at `values`, and each rank has its own part of them.
  /// Afterwards every rank has them all. It follows an agreement.
  void exchange_rows(Index count, Range rows, std::span<std::byte> values) const {
    ranks_->exchange_rows([&](int owner) { return part(count, owner); }, rows, values);
  }
  int cores() const { return cores_; }
  /// The CPU slots that a pass may use.
  int cpu_slots() const { return cpu_slots_; }
  /// The cores that OpenCL devices on the CPU may take, each.
  int cores_for_opencl() const { return cores_for_opencl_; }
  MasterSlot& master_slot() { return master_slot_; }
  ThreadPool& threads() { return threads_; }

  /// Whether the user asked for devices, so that loops wait for them.
  bool devices_required() const;
  /// The devices that have started, with those that are lost.
  std::span<const std::unique_ptr<DeviceContext>> accelerators() const { return accelerators_; }
  /// Starts the devices in the background, unless that has been done.
  void begin_starting_devices();
  /// Takes in the devices if they have started; with `wait`, starts them and waits.
  void admit_devices(bool wait);
  /// The device in whose live memory new arrays belong, if any.
  const Device* sharer() const;

  /// Whether `admit_devices` would not have to wait.
  bool devices_are_ready() const;
  Prospect prospect() const;
  /// Gives up the devices that have failed, if the settings allow. Returns whether there were any.
  bool retire_failed_devices();
  /// How many are lost.
  Index losses() const { return losses_; }

  /// That of grids and meshes, which all ranks share.
  RecoveryLog& history() { return history_; }
  /// That of arrays, which is this rank's own.
  RecoveryLog& array_history() { return array_history_; }
  /// Runs `attempt` in that, between loops. Throws `InputError` during one.
  void use_arrays(const std::function<void()>& attempt);
  bool is_in_loop() const { return in_loop_; }
  /// Any thread may call this.
  void release_after_loop(std::shared_ptr<Checkpointable> kept);
  /// Keeps other threads from the devices' memories and the histories.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock_devices() {
    return std::unique_lock(devices_mutex_);
  }

  HostBudget& host_budget() { return host_budget_; }

  Trace& trace() { return trace_; }
  /// The CPU slots' lanes of the trace, if there is one.
  Track* cpu_track() const { return cpu_track_; }
  KernelStats& record(const std::string& key) { return records_[key]; }
  RunStats& journal() { return journal_; }
  Report report() const;

  /// Held while the CPU slots and the mailboxes are spoken for.
  class Turn {
   public:
    explicit Turn(Machine& machine);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { machine_->is_busy_ = false; }

   private:
    Machine* machine_;
  };

  /// Held for the length of a loop, and of any call on a grid or a mesh.
  class LoopTurn {
   public:
    explicit LoopTurn(Machine& machine)
        : turn_(machine), lock_(machine.lock_devices()), machine_(&machine) {
      machine.in_loop_ = true;
    }
    LoopTurn(const LoopTurn&) = delete;
    LoopTurn& operator=(const LoopTurn&) = delete;
    ~LoopTurn();

   private:
    Turn turn_;
    std::unique_lock<std::recursive_mutex> lock_;
    Machine* machine_;
  };

 private:
  struct Started {
    std::vector<std::unique_ptr<DeviceContext>> accelerators;
    std::vector<std::string> notes;
  };

  Started start_devices() const;
  std::vector<std::unique_ptr<DeviceContext>> start_required_devices();
  bool shares_cores_with_opencl() const;
  void add_device_tracks();

  std::atomic<Process> process_;
  std::shared_ptr<Ranks> ranks_;
  Settings settings_;
  int cores_;
  HostBudget host_budget_;
  RunStats journal_;
  Trace trace_;
  std::vector<std::unique_ptr<DeviceContext>> accelerators_;
  int cpu_slots_;
  int cores_for_opencl_;
  Track* cpu_track_;
  MasterSlot master_slot_;
  ThreadPool threads_;
  bool start_begun_;
  std::atomic<bool> is_busy_ = false;
  std::atomic<bool> in_loop_ = false;
  std::recursive_mutex devices_mutex_;
  Index losses_ = 0;
  Ranks alone_;
  RecoveryLog array_history_{*this, alone_};
  RecoveryLog history_{*this, *ranks_};
  std::mutex released_mutex_;
  std::vector<std::shared_ptr<Checkpointable>> released_;
  // Last, so that work in the background ends before what it uses.
  std::unordered_map<std::string, KernelStats> records_;
  std::future<Started> starting_;
};

struct RuntimeAccess {
  static const std::shared_ptr<Machine>& machine(const Runtime& runtime) {
    runtime.machine_->follow_fork();
    return runtime.machine_;
  }
};

}  // namespace scfree::detail
