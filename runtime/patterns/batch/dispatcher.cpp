#include "patterns/batch/dispatcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "patterns/core_plan.hpp"
#include "schedule/clock.hpp"

namespace scfree::detail {
namespace {

/// More frequent looks at the intake would only hold up the threads that submit.
constexpr double arrivals_interval = 20e-6;
constexpr double enlisting_interval = 5e-3;
/// Without tasks or a caller that waits, the master and the slots stay awake this long.
constexpr double awake_without_tasks = 1e-3;

BatchOptions checked(const BatchOptions& options) {
  for (const auto& [name, value] : {std::pair{"batch_size", options.batch_size},
                                    {"most_unfinished", options.most_unfinished},
                                    {"buffer_bytes", options.buffer_bytes},
                                    {"cache_bytes", options.cache_bytes}}) {
    if (value < 1) throw InputError(fmt::format("{} must be at least 1, not {}", name, value));
  }
  if (std::isnan(options.flush_seconds) || options.flush_seconds < 0)
    throw InputError(
        fmt::format("flush_seconds must be at least 0, not {}", options.flush_seconds));
  return options;
}

TaskFunction nothing_to_compute() {
  static constexpr Source source{.name = "task", .parameters = "", .text = "", .file = ""};
  return {.source = &source, .real = {}, .cpu_task = [](auto... /*arguments*/) {}};
}

}  // namespace

Dispatcher::Dispatcher(std::shared_ptr<Machine> machine, const BatchOptions& options)
    : machine_(std::move(machine)),
      options_(checked(options)),
      plain_kind_(add_kind(nothing_to_compute())),
      intake_(*machine_, options.most_unfinished),
      hands_(*machine_, intake_),
      master_([this](const std::stop_token& closing) { run(closing); }) {}

void Dispatcher::check_process() const {
  if (is_inherited())
    throw InputError(
        "this batcher was made before the process was forked; make a new one in the child");
}

Intake& Dispatcher::intake() {
  check_process();
  return intake_;
}

std::shared_ptr<const Kind> Dispatcher::add_kind(const TaskFunction& function) {
  check_process();
  auto kind = std::make_shared<const Kind>(function, machine_->settings().register_bytes());
  const std::scoped_lock lock(kinds_mutex_);
  return kinds_.emplace_back(std::move(kind));
}

/// A kind that nobody else holds can get no more tasks.
void Dispatcher::forget_unused_kinds() {
  std::list<std::shared_ptr<const Kind>> unused;
  const std::scoped_lock lock(kinds_mutex_);
  for (auto next = kinds_.begin(); next != kinds_.end();) {
    const auto kind = next++;
    if (kind->use_count() > 1 || !intake_.all_finished()) continue;
    lines_.remove_if([&](const Line& line) { return &line.kind() == kind->get(); });
    unused.splice(unused.end(), kinds_, kind);
  }
}

void Dispatcher::run(const std::stop_token& closing) {
  // It destroys the tasks that a failure drops, and their destructors may submit.
  const Intake::InTask mark(intake_);
  while (intake_.await_work(closing)) {
    work_begun_ = last_recruited_ = now();
    try {
      // Tasks may read arrays, and there are no slots then to compute lost rows again.
      machine_->use_arrays([&] { machine_->array_history().take_checkpoint(); });
      hands_.start();
      work();
    } catch (...) {
      intake_.fail(std::current_exception());
    }
    hands_.stop();
    if (intake_.failed()) {
      const auto lock = machine_->lock_devices();
      conveyors_.clear();
      lines_.clear();
      arrivals_ = {};
    }
    if (std::ranges::all_of(conveyors_, &Conveyor::is_idle)) forget_unused_kinds();
    machine_->journal().loop_seconds += now() - work_begun_;
    intake_.rest();
  }
}

void Dispatcher::work() {
  double last_progress = work_begun_;
  Backoff spinning(awake_without_tasks);
  Backoff sleeping(0);
  while (!intake_.failed()) {
    Backoff& backoff = master_spins_ ? spinning : sleeping;
    const double time = now();
    if (survive([&] { return sweep(time); })) {
      last_progress = time;
      backoff.reset();
      continue;
    }
    const bool may_rest = intake_.urgent() || time - last_progress > awake_without_tasks;
    if (may_rest && std::ranges::none_of(lines_, &Line::is_busy) && intake_.all_finished()) return;
    if (!nap()) backoff.wait();
  }
}

/// Each time that the master wakes it takes a core from a slot, if there is none to spare.
bool Dispatcher::nap() const {
  constexpr double shortest = 100e-6;
  if (!std::ranges::all_of(conveyors_, &Conveyor::is_idle)) return false;
  const double seconds = std::min(hands_.seconds_in_stock() / 2, Hands::computing_seconds);
  if (seconds < shortest) return false;
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  return true;
}

/// Returns what `step` does, or true if a device has failed in it.
bool Dispatcher::survive(const std::function<bool()>& step) {
  const auto lock = machine_->lock_devices();
  try {
    return step();
  } catch (const DeviceFault&) {
    if (!machine_->retire_failed_devices()) throw;
    return true;
  }
}

bool Dispatcher::sweep(double time) {
  bool progressed = hands_.collect(time);
  for (Conveyor& conveyor : conveyors_) progressed |= conveyor.advance(hands_, master_spins_, time);
  hands_.set_wanted(std::ranges::any_of(conveyors_, &Conveyor::wants_hands));
  progressed |= take_arrivals(time);
  if (time - last_recruited_ > enlisting_interval) {
    for (Line& line : lines_) {
      line.count_seconds(time - last_recruited_);
      if (line.is_busy()) recruit(line);
    }
    last_recruited_ = time;
  }

  const int slots = computing_slots();
  const double deadline = intake_.urgent() ? infinite : time - options_.flush_seconds;
  for (const bool offspring : {true, false}) {
    for (auto line = lines_.begin(); line != lines_.end(); ++line) {
      if (line->queue().has_offspring() != offspring || !line->serve(hands_, slots, deadline))
        continue;
      // Kinds take turns.
      lines_.splice(lines_.end(), lines_, line);
      return true;
    }
  }
  return progressed;
}

bool Dispatcher::take_arrivals(double time) {
  if (time - last_arrivals_ < arrivals_interval) return false;
  last_arrivals_ = time;
  intake_.collect(arrivals_);
  Line* line = nullptr;
  for (std::vector<TaskPointer>* tasks : {&arrivals_.from_callers, &arrivals_.from_tasks}) {
    for (TaskPointer& task : *tasks) {
      if (line == nullptr || &line->kind() != task->kind) line = &line_of(*task->kind);
      line->queue().push(std::move(task), tasks == &arrivals_.from_tasks, time);
    }
    tasks->clear();
  }
  return line != nullptr;
}

Line& Dispatcher::line_of(const Kind& kind) {
  for (Line& line : lines_) {
    if (&line.kind() == &kind) return line;
  }
  Line& line = lines_.emplace_back(*machine_, intake_, kind, &kind != plain_kind_.get());
  recruit(line);
  return line;
}

Conveyor& Dispatcher::conveyor_of(Accelerator& accelerator) {
  for (Conveyor& conveyor : conveyors_) {
    if (&conveyor.accelerator() == &accelerator) return conveyor;
  }
  return conveyors_.emplace_back(*machine_, accelerator, intake_, options_);
}

void Dispatcher::recruit(Line& line) {
  std::vector<Recruit> recruits;
  const auto ask = [&] {
    recruits = line.recruit(now() - work_begun_, hands_.size());
    return false;
  };
  while (survive(ask)) {
  }
  if (recruits.empty()) return;
  for (const Recruit& one : recruits) {
    survive([&] {
      line.add_route(one, conveyor_of(*one.accelerator));
      return false;
    });
  }
  const CorePlan cores = plan_cores(*machine_, line.kind(), recruits);
  if (cores.slots() > 0) hands_.use_at_most(cores.slots());
  master_spins_ = cores.master_spins && hands_.size() < machine_->cores();
}

/// A slot in the middle of a long task cannot serve a device, so some are kept from them.
int Dispatcher::computing_slots() const {
  constexpr double margin = 1.5;
  double serving = 0;
  for (const Line& line : lines_) serving = std::max(serving, line.slots_for_devices());
  return hands_.size() -
         static_cast<int>(std::lround(std::min<double>(margin * serving, hands_.size())));
}

}  // namespace scfree::detail
