#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/context.hpp"
#include "patterns/batch/submit_queue.hpp"

namespace scfree::detail {

/// Some steps of some tasks, for one CPU slot.
struct HostTask {
  std::string_view name;  ///< In the trace.
  Index tasks = 0;
  bool computes = false;  ///< Else it serves a device.
  double expected_seconds = 0;
  /// On the slot, with memory of the slot's own.
  std::function<void(std::vector<std::byte>& scratch)> run;
  /// Afterwards on the master, with the seconds that it took.
  std::function<void(double seconds)> done;
};

/// The CPU slots, which run host tasks. A runtime that has none borrows cores for preprocess and
/// postprocess. A host task that throws fails the submit queue.
class HostWorkers {
 public:
  /// A host task should take about this long, so that a slot's few last while the master sleeps.
  /// One that serves a device is shorter, since its whole batch waits for it.
  static constexpr double computing_seconds = 1e-3;
  static constexpr double serving_seconds = 250e-6;
  static constexpr int max_queued = 3;

  HostWorkers(Context& context, SubmitQueue& submit_queue);
  HostWorkers(const HostWorkers&) = delete;
  HostWorkers& operator=(const HostWorkers&) = delete;

  /// The slots that get host tasks.
  int size() const { return size_; }
  void use_at_most(int slots) { size_ = std::min(size_, slots); }

  void start();
  /// Waits for the slots, and forgets their host tasks.
  void stop();

  /// The least busy slot that has room and computes nothing, if there is one.
  std::optional<int> free_to_serve() const;
  /// The least busy of the first `slots`, if it has fewer than `host tasks`.
  std::optional<int> free_to_compute(int slots, int limit) const;
  /// Whether a device waits for a slot to serve it. None should then be given more to compute.
  bool are_wanted() const { return wanted_; }
  void set_wanted(bool wanted) { wanted_ = wanted; }
  /// How long every slot can do without the master, by the host tasks that it has yet to begin.
  double seconds_in_stock() const;
  void post(int slot, HostTask host_task);
  /// Winds up the host tasks that have ended. Returns whether there were any.
  bool collect(double time);

 private:
  struct alignas(64) Place {
    HostTask host_task;
    double seconds = 0;
  };
  struct Slot {
    std::array<Place, inbox_depth> places;
    std::vector<std::byte> scratch;
    alignas(64) Index posted = 0;
    Index ended = 0;
    int computing = 0;  // Host tasks.

    Index load() const { return posted - ended; }
  };

  void run(int slot, Index number);

  Context* context_;
  SubmitQueue* submit_queue_;
  int size_;
  bool is_borrowed_;
  ThreadPool* threads_;
  std::vector<Slot> slots_;
  // Threads are numbered from 1.
  CpuTask task_ = [this](int thread, Range task) { run(thread - 1, task.begin); };
  bool started_ = false;
  bool wanted_ = false;
  double last_collected_ = 0;
};

}  // namespace scfree::detail
