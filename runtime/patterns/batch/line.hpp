#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "patterns/batch/claims.hpp"
#include "patterns/batch/conveyor.hpp"
#include "patterns/batch/hands.hpp"
#include "patterns/batch/queue.hpp"
#include "patterns/recruiter.hpp"

namespace scfree::detail {

/// The master's account of one kind: the tasks that wait, and the workers that share them. A CPU
/// slot runs all three steps of its tasks, which so stay in its caches; only a device's are packed.
class Line {
 public:
  /// `has_compute_step` is false for tasks that any thread may run, even a borrowed one.
  Line(Machine& machine, Intake& intake, const Kind& kind, bool has_compute_step);
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;

  const Kind& kind() const { return *kind_; }
  TaskQueue& queue() { return queue_; }
  bool is_busy() const;
  void count_seconds(double seconds);

  /// The devices that have become ready for it, in a batcher that has been at work for `seconds`.
  std::vector<Recruit> recruit(double seconds, int slots);
  void add_route(const Recruit& recruit, Conveyor& conveyor);
  /// The CPU slots that it takes to keep its devices supplied with the tasks that there are.
  double slots_for_devices() const;

  /// Flushes what has gathered since before `deadline`, and gives workers their shares. The first
  /// `computing_slots` of `hands` may compute. Returns whether it gave out any.
  bool serve(Hands& hands, int computing_slots, double deadline);

 private:
  bool is_worth_it(const Route& route) const;
  void count_idle_time(Index served);
  void list_claimants(int computing_slots);
  Index claim(std::size_t claimant) const;
  Index serve_device(Route& route, std::size_t claimant);
  Index serve_cpu(Hands& hands, int computing_slots);
  Errand take_errand(Index count);

  Machine* machine_;
  Intake* intake_;
  const Kind* kind_;
  std::string_view name_;  // In the trace.
  LoopRecord* record_;
  std::optional<Recruiter> recruiter_;
  bool cpu_computes_;
  TaskQueue queue_;
  RateMeter cpu_slot_;  // Whole tasks a second.
  Claimant cpu_;
  ProbeTimer cpu_idle_;
  std::deque<Route> routes_;
  std::vector<Route*> open_routes_;
  std::vector<Claimant> claimants_;  // One for each open route, then the CPU if it computes.
};

}  // namespace scfree::detail
