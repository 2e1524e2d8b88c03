// Workers that serve real mailboxes in simulated time, so that a pass is the same on any machine.
#pragma once

#include <deque>
#include <limits>
#include <optional>
#include <vector>

#include "schedule/master.hpp"

namespace scfree::test {

/// What a simulated worker is like. Times are in seconds, and rates in elements a second.
struct Hardware {
  int slots = 1;
  double slot_rate = 1e7;
  detail::WorkerTraits traits{};
  /// What a launch really takes, if that is not what `traits` say.
  std::optional<double> launch_seconds{};
  /// The slots that run at once; the others start as these retire.
  int places = std::numeric_limits<int>::max();
  /// How long a slot waits for a task before it retires.
  double patience = detail::infinite;
  /// Whether a slot retires when its work budget is spent.
  bool keeps_budget = false;
  double staging_rate = detail::infinite;
  /// The rows that a launch can address.
  Index window = detail::unlimited;
  /// Whether it stages rows of windows that are yet to be opened.
  bool stages_ahead = false;
};

Hardware cpu_threads(int slots, double slot_rate);
Hardware live_gpu(int slots, double slot_rate);
/// A GPU with the `launch` transport.
Hardware launched_gpu(int slots, double slot_rate);

struct TaskRun {
  Range rows;
  double begin;
  double end;
};

/// Fails the test where the master breaks the contract of `Worker`.
class SimulatedWorker final : public detail::Worker {
 public:
  explicit SimulatedWorker(const Hardware& description);

  /// Lets the slots work until `time`.
  void advance(double time);
  /// The elements that it ran in this pass.
  Index elements() const;

  const detail::WorkerTraits& traits() const override { return hardware.traits; }
  std::span<detail::Mailbox> mailboxes() override { return mailboxes_; }
  void launch(int slots, Index work_budget) override;
  bool borrow_master() override;
  bool launch_ended() override;
  void finish_launch(const detail::RangeSet& computed) override;
  double self_timed_rate() const override {
    return hardware.traits.holds_results ? 0 : hardware.slot_rate;
  }
  Range open_window(Range claim) override;
  Range try_stage(Range claim) override;
  std::size_t claims_in_transit() override { return copies_.size(); }
  double staging_rate() const override { return hardware.staging_rate; }

  Hardware hardware;
  detail::Speed speed;
  detail::Residency residency;
  /// The master is waiting for the launch to end, and time passes as it does.
  bool awaited = false;

  // Of the latest pass.
  detail::WorkerStats stats;
  std::vector<TaskRun> runs;
  std::vector<int> launch_sizes;
  Index copied = 0;
  Index left_in_inboxes = 0;

 private:
  struct Slot {
    std::optional<detail::SlotEnd> end;
    bool busy = false;
    bool retired = false;
    double clock = detail::infinite;  // When it next acts.
    double idle_since = 0;
    Index work_left = 0;
  };
  struct Copy {
    Range rows;
    double landing;
  };

  void serve(std::size_t index, double time);
  void start_task(Slot& slot, Range task);
  Index posted() const;

  std::vector<detail::Inbox> inboxes_;
  std::vector<detail::Outbox> outboxes_;
  std::vector<detail::Mailbox> mailboxes_;
  std::vector<Slot> slots_;  // Empty between launches.
  std::size_t started_ = 0;
  Index posted_at_launch_ = 0;
  detail::RangeSet computed_;
  std::deque<Copy> copies_;
  Range window_;
  double time_ = 0;
};

/// Workers, and a master that sweeps them at a steady pace.
class Simulation {
 public:
  explicit Simulation(const std::vector<Hardware>& machine);

  SimulatedWorker& operator[](std::size_t worker) { return workers_[worker]; }

  /// Runs a pass, checks that each element ran exactly once and was counted, and returns its time.
  double run(Index count, const detail::Policy& policy);
  double run_adaptive(Index count);

  double sweep_interval = 5e-6;
  /// The master loses its core for `absence` seconds after every `sweeps_between_absences` sweeps.
  double absence = 0;
  int sweeps_between_absences = 1;
  /// When the last worker joins each pass.
  double last_joins_after = 0;

 private:
  void check_each_ran_once(Index count, Index unit) const;

  std::deque<SimulatedWorker> workers_;
  double time_ = 0;
};

}  // namespace scfree::test
