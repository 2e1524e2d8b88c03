#include "schedule/worker_queue.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/clock.hpp"

namespace scfree::detail {
namespace {

/// A slot retires after about this much work, far below any display watchdog.
constexpr double launch_seconds = 0.1;
/// How far back a slot's rate remembers.
constexpr double rate_memory = 2e-3;
/// How often a running launch is asked whether it has died.
constexpr double health_interval = 5e-3;
/// A round that takes longer than this for each slot was held up by something else.
constexpr double longest_visit = 200e-9;
/// Claims on their way at once: enough to keep copies running while others land.
constexpr int staging_depth = 3;
/// A rate holds for passes of up to this many times the size at which it was measured. In a smaller
/// pass tasks are smaller, and more of their time is dispatch.
constexpr Index max_growth = 4;

}  // namespace

WorkerQueue::WorkerQueue(Worker& worker, Speed& speed, WorkerStats& stats, Index unit,
                         Index pass_size)
    : worker_(&worker),
      traits_(worker.traits()),
      speed_(&speed),
      stats_(&stats),
      unit_(unit),
      pass_size_(pass_size),
      claims_(worker) {
  if (traits_.launch_overhead_is_timed)
    traits_.launch_overhead = std::min(traits_.launch_overhead, speed.shortest_launch);
}

int WorkerQueue::slot_limit() const {
  return std::min(static_cast<int>(worker_->mailboxes().size()), speed_->resident_slots);
}

/// Enough tasks to last while the master is away. More would only spoil the balance at the end.
std::uint32_t WorkerQueue::lookahead(Index task_size) const {
  if (!traits_.live) return inbox_depth;
  // Many busy slots keep it away by themselves. They then seem to finish one task a round, however
  // short it is, so the inbox must last for two.
  const double round = std::min(round_seconds_, slot_limit() * longest_visit);
  const double away = std::max(traits_.unattended, 2 * round);
  const double tasks = away * speed_->slot.rate() / static_cast<double>(task_size);
  return static_cast<std::uint32_t>(std::clamp<double>(std::ceil(tasks), 1, inbox_depth));
}

bool WorkerQueue::runs_short(bool next_rows_resident) const {
  if (claims_.has_waiting()) return false;
  // Copies that overlap launches go on whatever the slots are doing.
  if (!next_rows_resident && traits_.staging_claim != unlimited)
    return claims_.elements_in_transit() <= (staging_depth - 1) * traits_.staging_claim;
  if (phase_ == Phase::stopping || claims_.has_ready()) return false;
  if (std::cmp_greater_equal(claims_.claims_in_transit(),
                             traits_.stages_while_running ? staging_depth : 1))
    return false;
  return phase_ == Phase::idle || room_ > 0;
}

WorkerState WorkerQueue::state(bool next_rows_resident, double time) const {
  WorkerState state{.traits = &traits_,
                    .slots = slot_limit(),
                    .slot_rate = speed_->slot.rate(),
                    .queued = claims_.size(),
                    .running = running_,
                    .launched = launched(),
                    .claimed = claims_.claimed()};
  state.room = launched() ? room_ : state.slots * Index{traits_.live ? 1 : inbox_depth};
  if (state.slot_rate == 0) return state;
  state.outgrown = is_outgrown();
  state.overdue = is_overdue();

  const double rate = state.slot_rate * state.slots;
  const double staging_rate = worker_->staging_rate();
  // Tasks in hand are partly done, though no outbox says so.
  const double unfinished =
      std::max(0.0, static_cast<double>(running_) - in_hand_.seconds(time) * state.slot_rate);
  const double computing = (static_cast<double>(state.queued) + unfinished) / rate;
  const double staging = static_cast<double>(claims_.elements_in_transit()) / staging_rate;
  state.delay = traits_.stages_while_running ? std::max(computing, staging) : computing + staging;
  if (phase_ != Phase::running) state.delay += traits_.launch_overhead;
  if (!next_rows_resident) {
    state.staging_rate =
        traits_.stages_while_running ? staging_rate : 1 / (1 / staging_rate + 1 / rate);
  }
  return state;
}

bool WorkerQueue::is_outgrown() const { return pass_size_ / max_growth > speed_->pass_size; }

bool WorkerQueue::is_overdue() const {
  const auto task = static_cast<double>(round_up(traits_.full_task, unit_));
  const double computing = std::max(traits_.shortest_task, task / speed_->slot.rate());
  return speed_->idle.is_due(traits_.masters_overhead + traits_.launch_overhead + computing);
}

/// A pass that is over before the master could have started the worker does not count, since no
/// rate would change that.
void WorkerQueue::count_idle_time(double time) {
  if (!idle_from_) idle_from_ = time + traits_.masters_overhead;
  if (time <= *idle_from_) return;
  if (done()) speed_->idle.add(time - *idle_from_);
  idle_from_ = time;
}

bool WorkerQueue::observe(double time) {
  count_idle_time(time);
  if (!launched()) return false;
  const bool progressed = traits_.live && collect(time);
  if (phase_ == Phase::running && time - last_polled_ < health_interval) return progressed;
  last_polled_ = time;
  if (!worker_->launch_ended()) return progressed;
  wind_up(time);
  return true;
}

bool WorkerQueue::collect(double time) {
  if (running_ > 0) stats_->add_busy_time(last_collected_, time);
  round_seconds_ = time - std::exchange(last_collected_, time);

  Mailbox::Progress total;
  double slot_seconds = 0;
  int checked_in = 0;
  bool any_retired = false;
  room_ = working_ = 0;
  in_hand_ = {};
  for (std::size_t i = 0; i < mailboxes_.size(); ++i) {
    Mailbox& mailbox = mailboxes_[i];
    Slot& slot = slots_[i];
    if (!slot.checked_in && !(slot.checked_in = mailbox.checked_in())) {
      slot.busy_since = time;  // The wait for a turn on the device is not the task's time.
      continue;
    }
    ++checked_in;
    any_retired |= mailbox.retired();
    if (const Mailbox::Progress progress = mailbox.collect(); progress.tasks > 0) {
      total.tasks += progress.tasks;
      total.elements += progress.elements;
      if (stats_->track != nullptr)
        stats_->track->add(i, {stats_->loop, slot.busy_since, time, progress.elements});
      const double seconds = time - std::exchange(slot.busy_since, time);
      slot_seconds +=
          traits_.live ? seconds : std::max(seconds - traits_.launch_overhead, seconds / 4);
    }
    if (!mailbox.idle()) {
      ++working_;
      in_hand_.add(slot.busy_since);
    }
    room_ += lookahead_ - std::min(lookahead_, mailbox.waiting());
  }

  if (phase_ == Phase::running && any_retired) stop(Stop::when_drained);
  count_check_ins(checked_in, time);
  if (total.tasks == 0) return false;
  running_ -= total.elements;
  stats_->tasks += total.tasks;
  stats_->elements += total.elements;
  measure(total.elements, slot_seconds);
  return true;
}

/// A probe can only be held up, so one that is faster than the rate in doubt replaces it.
void WorkerQueue::measure(Index elements, double slot_seconds) {
  const auto amount = static_cast<double>(elements);
  const bool overdue = is_overdue();
  if (speed_->slot.rate() > 0 && (overdue || is_outgrown())) {
    probing_ = true;
    if (amount > speed_->slot.rate() * slot_seconds) speed_->slot = {};
  }
  speed_->slot.add(amount, slot_seconds, rate_memory * slot_limit());
  speed_->pass_size = pass_size_;
  overdue ? speed_->idle.back_off() : speed_->idle.restart();
}

/// Until a slot retires, those that have checked in are all running together.
void WorkerQueue::count_check_ins(int checked_in, double time) {
  if (checked_in_ == 0) first_check_in_ = time;
  // A slot may retire and another take its place during a round, which only the next one shows.
  const int together = std::exchange(checked_in_, checked_in);
  if (phase_ != Phase::running) return;
  stats_->slots = std::max(stats_->slots, checked_in);
  speed_->resident_slots = std::max(speed_->resident_slots, together);
  const bool some_missing = checked_in < std::min<Index>(std::ssize(mailboxes_), slot_limit());
  if (some_missing && time - first_check_in_ > traits_.check_in_time)
    speed_->resident_slots = checked_in;
}

void WorkerQueue::wind_up(double time) {
  phase_ = Phase::stopping;
  collect(time);
  for (const Mailbox& mailbox : mailboxes_) {
    for (const Range task : mailbox.take_back()) claims_.put_back(task);
  }
  stats_->slots = std::max(stats_->slots, std::min(checked_in_, slot_limit()));
  running_ = 0;
  in_hand_ = {};
  phase_ = Phase::idle;
  worker_->finish_launch(claims_.drain_posted());
  learn_from_launch(time - launched_at_);
}

void WorkerQueue::learn_from_launch(double seconds) {
  speed_->shortest_launch = std::min(speed_->shortest_launch, seconds);
  // To a master that is often away, a short task seems to last until it returns. So does all of a
  // short launch, whose slots would then get ever less to do.
  if (std::exchange(probing_, false) || seconds < 4 * traits_.unattended) {
    if (const double rate = worker_->self_timed_rate(); rate > speed_->slot.rate())
      speed_->slot.replace(rate);
  }
  if (slot_limit() == std::ssize(worker_->mailboxes())) return;
  speed_->recount.add(seconds);
  speed_->wants_recount = speed_->recount.is_due(std::max(seconds, traits_.longest_task));
}

bool WorkerQueue::feed(Index task_size, bool more_may_come, double time) {
  if (phase_ == Phase::stopping) return false;
  if (claims_.has_ready()) {
    // A launch ends with its window, so every slot should have a part in that.
    const Index part = ceil_div(claims_.window().size(), slot_limit());
    task_size = std::min(task_size, round_up(part, round_up(traits_.full_task, unit_)));
    lookahead_ = lookahead(task_size);
  }
  if (phase_ == Phase::idle) {
    const bool copying = claims_.claims_in_transit() > 0 && !traits_.stages_while_running;
    if (!claims_.has_ready() || copying || !worker_->can_launch()) return false;
    launch(task_size, more_may_come, time);
    return true;
  }
  const bool posted = refill(task_size, time);
  if (out_of_work(more_may_come)) stop(Stop::when_drained);
  return posted;
}

/// Inboxes are filled first, so that a launch makes progress even if the master then loses its
/// core.
void WorkerQueue::launch(Index task_size, bool more_may_come, double time) {
  // Slots that could get no task would only poll, and take the bus from the copies.
  const auto limit = static_cast<std::size_t>(
      std::min<Index>(slot_limit(), ceil_div(claims_.window().size(), unit_)));
  // In a recount the further slots begin with no task, so none waits for a slot that cannot run.
  const bool recounts = std::exchange(speed_->wants_recount, false);
  if (recounts) speed_->recount.back_off();
  mailboxes_ = recounts ? worker_->mailboxes() : worker_->mailboxes().first(limit);
  slots_.assign(mailboxes_.size(), {});
  std::size_t filled = 0;
  for (; filled < limit && claims_.has_ready(); ++filled) {
    mailboxes_[filled].reset();
    // A task ends where its claim does. An inbox that is filled only once is topped up, or another
    // slot would run two whole tasks while the rest wait.
    const Index full = running_ + task_size;
    do {
      post(filled, round_up(full - running_, unit_), time);
    } while (!traits_.live && running_ < full && claims_.has_ready() &&
             mailboxes_[filled].waiting() < inbox_depth);
  }
  for (std::size_t i = limit; i < lookahead_ * limit && claims_.has_ready(); ++i) {
    if (mailboxes_[i % limit].waiting() < lookahead_) post(i % limit, task_size, time);
  }

  checked_in_ = working_ = 0;
  room_ = 0;
  phase_ = Phase::running;
  if (!traits_.live || out_of_work(more_may_come)) {
    mailboxes_ = mailboxes_.first(filled);
    stop(Stop::when_drained);
  }
  for (Mailbox& mailbox : mailboxes_.subspan(filled)) mailbox.reset();
  next_slot_ = filled % mailboxes_.size();
  launched_at_ = last_collected_ = last_polled_ = time;

  const auto budget = static_cast<Index>(
      std::min(launch_seconds * speed_->slot.rate(), static_cast<double>(unlimited)));
  try {
    worker_->launch(static_cast<int>(mailboxes_.size()), std::max(budget, inbox_depth * task_size));
  } catch (...) {
    phase_ = Phase::idle;
    throw;
  }
  ++stats_->launches;
}

/// Goes round the slots from where it last left off, so that scarce work spreads evenly.
bool WorkerQueue::refill(Index task_size, double time) {
  const Index running_before = running_;
  for (std::uint32_t level = 1; level <= lookahead_ && room_ > 0; ++level) {
    for (std::size_t n = mailboxes_.size(); n > 0 && claims_.has_ready(); --n) {
      const std::size_t slot = next_slot_;
      if (++next_slot_ == mailboxes_.size()) next_slot_ = 0;
      if (!slots_[slot].checked_in || mailboxes_[slot].waiting() >= level) continue;
      post(slot, task_size, time);
      --room_;
      ++working_;
    }
  }
  return running_ > running_before;
}

void WorkerQueue::post(std::size_t slot, Index task_size, double time) {
  if (mailboxes_[slot].idle()) {
    slots_[slot].busy_since = time;
    in_hand_.add(time);
  }
  probing_ = false;
  const Range task = claims_.cut(task_size);
  mailboxes_[slot].post(task);
  running_ += task.size();
}

bool WorkerQueue::out_of_work(bool more_may_come) const {
  if (claims_.has_ready() || claims_.has_landing()) return false;
  // Any other claim needs another launch. Slots that sit idle were refused what is left.
  return claims_.size() > 0 || !more_may_come || (checked_in_ > 0 && working_ == 0);
}

void WorkerQueue::stop(Stop when) {
  for (Mailbox& mailbox : mailboxes_) mailbox.stop(when);
  phase_ = Phase::stopping;
}

void WorkerQueue::abandon() noexcept {
  if (!launched()) return;
  // Inboxes that are not live may be in the middle of their copy to the device.
  if (traits_.live) stop(Stop::now);
  phase_ = Phase::idle;
  try {
    for (Backoff backoff(0); !worker_->launch_ended(); backoff.wait()) worker_->borrow_master();
    worker_->finish_launch({});
  } catch (...) {
    // The pass is already failing, and its first error is the one to report.
  }
}

}  // namespace scfree::detail
