#include "simulation.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <utility>

#include "schedule/policies/adaptive.hpp"

namespace scfree::test {

using namespace detail;

// The traits follow engine/pass.cpp and engine/device_worker.cpp.

Hardware cpu_threads(int slots, double slot_rate) {
  return {.slots = slots, .slot_rate = slot_rate, .traits = {.launch_overhead = 20e-6}};
}

Hardware live_gpu(int slots, double slot_rate) {
  return {.slots = slots,
          .slot_rate = slot_rate,
          .traits = {.holds_results = true,
                     .full_task = 256,
                     .longest_task = 2e-3,
                     .launch_overhead = 30e-6,
                     .launch_overhead_is_timed = true,
                     .check_in_time = 100e-6},
          .patience = 20e-3,
          .keeps_budget = true};
}

Hardware launched_gpu(int slots, double slot_rate) {
  Hardware gpu = live_gpu(slots, slot_rate);
  gpu.traits.live = gpu.traits.stages_while_running = false;
  gpu.traits.shortest_task = 0;
  gpu.traits.longest_task = 20e-3;
  return gpu;
}

SimulatedWorker::SimulatedWorker(const Hardware& description)
    : hardware(description), inboxes_(description.slots), outboxes_(description.slots) {
  for (int i = 0; i < hardware.slots; ++i) mailboxes_.emplace_back(inboxes_[i], outboxes_[i]);
}

Index SimulatedWorker::elements() const {
  Index sum = 0;
  for (const TaskRun& run : runs) sum += run.rows.size();
  return sum;
}

Index SimulatedWorker::posted() const {
  Index sum = 0;
  for (std::size_t i = 0; i < slots_.size(); ++i) sum += inboxes_[i].posted;
  return sum;
}

void SimulatedWorker::advance(double time) {
  time_ = time;
  for (; !copies_.empty() && copies_.front().landing <= time; copies_.pop_front())
    residency.resident.add(copies_.front().rows);
  for (std::size_t i = 0; i < started_; ++i) serve(i, time);
}

void SimulatedWorker::serve(std::size_t index, double time) {
  Slot& slot = slots_[index];
  while (!slot.retired && slot.clock <= time) {
    if (!slot.end) slot.end.emplace(inboxes_[index], outboxes_[index]);
    if (std::exchange(slot.busy, false)) slot.end->finish();
    const bool spent = hardware.keeps_budget && slot.work_left <= 0;
    if (const std::optional<Range> task = spent ? std::nullopt : slot.end->try_take()) {
      start_task(slot, *task);
    } else if (spent || slot.end->stopped() ||
               (slot.idle_since > 0 && time - slot.idle_since > hardware.patience)) {
      slot.end->retire();
      slot.retired = true;
      if (started_ < slots_.size()) slots_[started_++].clock = slot.clock;
    } else {
      slot.clock = time;
      return;
    }
  }
}

void SimulatedWorker::start_task(Slot& slot, Range task) {
  if (task.empty() || intersect(task, window_) != task) FAIL("a task lies outside the window");
  if (hardware.staging_rate != infinite && !residency.resident.gaps(task).empty())
    FAIL("a task was posted before its rows had landed");
  // A task that leaves some of a group's items idle takes as long as one that does not.
  const auto work = static_cast<double>(round_up(task.size(), hardware.traits.full_task));
  runs.push_back({task, slot.clock, slot.clock + work / hardware.slot_rate});
  slot.clock = slot.idle_since = runs.back().end;
  slot.busy = true;
  slot.work_left -= task.size();
  if (hardware.traits.holds_results) computed_.add(task);
}

void SimulatedWorker::launch(int slots, Index work_budget) {
  if (!slots_.empty()) FAIL("two launches overlap");
  if (slots < 1 || slots > hardware.slots) FAIL("a launch asks for ", slots, " slots");
  if (inboxes_[0].posted == 0) FAIL("a launch begins with nothing to do");
  if (!hardware.traits.stages_while_running && !copies_.empty()) FAIL("a launch overlaps a copy");
  slots_.assign(slots, {.end = {}, .work_left = work_budget});
  started_ = std::min(slots, hardware.places);
  for (std::size_t i = 0; i < started_; ++i)
    slots_[i].clock = time_ + hardware.launch_seconds.value_or(hardware.traits.launch_overhead);
  posted_at_launch_ = posted();
  launch_sizes.push_back(slots);
}

bool SimulatedWorker::borrow_master() {
  if (awaited) advance(time_ + 1e-3);
  return false;
}

bool SimulatedWorker::launch_ended() { return std::ranges::all_of(slots_, &Slot::retired); }

void SimulatedWorker::finish_launch(const RangeSet& computed) {
  if (!launch_ended()) FAIL("a launch was wound up before its end");
  if (!hardware.traits.live && posted() != posted_at_launch_)
    FAIL("a task was posted during a launch that cannot see it");
  if (!awaited && computed.ranges() != computed_.ranges())
    FAIL("the rows reported as computed are not those that ran");
  for (std::size_t i = 0; i < slots_.size(); ++i)
    left_in_inboxes += inboxes_[i].posted - outboxes_[i].taken;
  computed_ = {};
  slots_.clear();
  started_ = 0;
}

Range SimulatedWorker::open_window(Range claim) {
  if (!slots_.empty()) FAIL("the window moved during a launch");
  const Index begin = round_down(claim.begin, hardware.window);
  return window_ = {begin, begin + hardware.window};
}

Range SimulatedWorker::try_stage(Range claim) {
  if (!hardware.stages_ahead && !contains(window_, claim.begin)) return {};
  const Index first = round_down(claim.begin, hardware.window);
  const Range rows = intersect(claim, {first, first + hardware.window});
  if (hardware.staging_rate == infinite) return rows;
  const Index missing = residency.resident.gaps(rows).size();
  if (missing > 0 && !slots_.empty() && !hardware.traits.stages_while_running) return {};
  if (missing == 0 && copies_.empty()) return rows;
  const double begin = copies_.empty() ? time_ : copies_.back().landing;
  copies_.push_back({rows, begin + static_cast<double>(missing) / hardware.staging_rate});
  copied += missing;
  return rows;
}

Simulation::Simulation(const std::vector<Hardware>& machine) {
  for (const Hardware& hardware : machine) workers_.emplace_back(hardware);
}

double Simulation::run(Index count, const Policy& policy) {
  constexpr int max_sweeps = 2'000'000;
  for (SimulatedWorker& worker : workers_) {
    worker.stats = {};
    worker.runs.clear();
    worker.launch_sizes.clear();
    worker.copied = worker.left_in_inboxes = 0;
  }

  const double start = time_;
  Master master({0, count}, policy);
  try {
    std::size_t joined = 0;
    for (int sweep = 1; !master.done(); ++sweep) {
      if (sweep > max_sweeps) FAIL("the pass does not end");
      for (SimulatedWorker& worker : workers_) worker.advance(time_);
      const std::size_t ready = workers_.size() - (time_ - start < last_joins_after ? 1 : 0);
      for (; joined < ready; ++joined) {
        SimulatedWorker& worker = workers_[joined];
        master.add(worker, worker.speed, worker.stats, worker.residency);
      }
      master.poll(time_);
      time_ += sweep_interval + (sweep % sweeps_between_absences == 0 ? absence : 0);
    }
  } catch (...) {
    for (SimulatedWorker& worker : workers_) worker.awaited = true;
    throw;
  }
  check_each_ran_once(count, policy.unit());
  return time_ - start;
}

double Simulation::run_adaptive(Index count) { return run(count, AdaptivePolicy(grain_of(count))); }

void Simulation::check_each_ran_once(Index count, Index unit) const {
  RangeSet ran;
  Index elements = 0;
  Index off_the_unit = 0;
  for (const SimulatedWorker& worker : workers_) {
    for (const TaskRun& run : worker.runs) {
      ran.add(run.rows);
      off_the_unit += run.rows.begin % unit == 0 ? 0 : 1;
    }
    elements += worker.elements();
    CHECK(worker.stats.elements == worker.elements());
    CHECK(worker.stats.tasks == std::ssize(worker.runs));
    CHECK(worker.stats.launches == std::ssize(worker.launch_sizes));
  }
  CHECK(ran.gaps({0, count}).size() == 0);
  CHECK(elements == count);
  CHECK(off_the_unit == 0);
}

}  // namespace scfree::test
