#include "patterns/batch/dispatcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/clock.hpp"

namespace scfree::detail {
namespace {

/// More frequent looks at the submit queue would only hold up the threads that submit.
constexpr double arrivals_interval = 20e-6;
constexpr double selecting_interval = 5e-3;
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

Dispatcher::Dispatcher(std::shared_ptr<Context> context, const BatchOptions& options)
    : context_(std::move(context)),
      options_(checked(options)),
      plain_kind_(add_kind(nothing_to_compute())),
      submit_queue_(*context_, options.most_unfinished),
      host_(*context_, submit_queue_),
      master_([this](const std::stop_token& closing) { run(closing); }) {}

void Dispatcher::check_process() const {
  if (is_inherited())
    throw InputError(
        "this batcher was made before the process was forked; make a new one in the child");
}

SubmitQueue& Dispatcher::submit_queue() {
  check_process();
  return submit_queue_;
}

std::shared_ptr<const Kind> Dispatcher::add_kind(const TaskFunction& function) {
  check_process();
  auto kind = std::make_shared<const Kind>(function, context_->settings.register_bytes());
  const std::scoped_lock lock(kinds_mutex_);
  return kinds_.emplace_back(std::move(kind));
}

/// A kind that nobody else holds can get no more tasks.
void Dispatcher::forget_unused_kinds() {
  std::list<std::shared_ptr<const Kind>> unused;
  const std::scoped_lock lock(kinds_mutex_);
  for (auto next = kinds_.begin(); next != kinds_.end();) {
    const auto kind = next++;
    if (kind->use_count() > 1 || !submit_queue_.all_finished()) continue;
    kind_queues_.remove_if(
        [&](const KindQueue& waiting) { return &waiting.kind() == kind->get(); });
    unused.splice(unused.end(), kinds_, kind);
  }
}

void Dispatcher::run(const std::stop_token& closing) {
  // It destroys the tasks that a failure drops, and their destructors may submit.
  const SubmitQueue::InTask mark(submit_queue_);
  while (submit_queue_.await_work(closing)) {
    work_begun_ = last_selected_ = now();
    try {
      // Tasks may read arrays, and there are no slots then to compute lost rows again.
      use_arrays(*context_, [&] { context_->recovery.arrays.take_checkpoint(); });
      host_.start();
      work();
    } catch (...) {
      submit_queue_.fail(std::current_exception());
    }
    host_.stop();
    if (submit_queue_.failed()) {
      const auto lock = context_->lock.lock_devices();
      pipelines_.clear();
      kind_queues_.clear();
      arrivals_ = {};
    }
    if (std::ranges::all_of(pipelines_, &BatchPipeline::is_idle)) forget_unused_kinds();
    context_->profiler.stats.loop_seconds += now() - work_begun_;
    submit_queue_.rest();
  }
}

void Dispatcher::work() {
  double last_progress = work_begun_;
  Backoff spinning(awake_without_tasks);
  Backoff sleeping(0);
  while (!submit_queue_.failed()) {
    Backoff& backoff = master_spins_ ? spinning : sleeping;
    const double time = now();
    if (survive([&] { return poll(time); })) {
      last_progress = time;
      backoff.reset();
      continue;
    }
    const bool may_rest = submit_queue_.urgent() || time - last_progress > awake_without_tasks;
    if (may_rest && std::ranges::none_of(kind_queues_, &KindQueue::is_busy) &&
        submit_queue_.all_finished())
      return;
    if (!nap()) backoff.wait();
  }
}

/// Each time that the master wakes it takes a core from a slot, if there is none to spare.
bool Dispatcher::nap() const {
  constexpr double shortest = 100e-6;
  if (!std::ranges::all_of(pipelines_, &BatchPipeline::is_idle)) return false;
  const double seconds = std::min(host_.seconds_in_stock() / 2, HostWorkers::computing_seconds);
  if (seconds < shortest) return false;
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  return true;
}

/// Returns what `step` does, or true if a device has failed in it.
bool Dispatcher::survive(const std::function<bool()>& step) {
  const auto lock = context_->lock.lock_devices();
  try {
    return step();
  } catch (const DeviceFault&) {
    if (!context_->devices.retire_failed()) throw;
    return true;
  }
}

bool Dispatcher::poll(double time) {
  bool progressed = host_.collect(time);
  for (BatchPipeline& pipeline : pipelines_)
    progressed |= pipeline.advance(host_, master_spins_, time);
  host_.set_wanted(std::ranges::any_of(pipelines_, &BatchPipeline::wants_host));
  progressed |= take_arrivals(time);
  if (time - last_selected_ > selecting_interval) {
    for (KindQueue& waiting : kind_queues_) {
      waiting.count_seconds(time - last_selected_);
      if (waiting.is_busy()) select_devices(waiting);
    }
    last_selected_ = time;
  }

  const int slots = computing_slots();
  const double deadline = submit_queue_.urgent() ? infinite : time - options_.flush_seconds;
  for (const bool offspring : {true, false}) {
    for (auto waiting = kind_queues_.begin(); waiting != kind_queues_.end(); ++waiting) {
      if (waiting->queue().has_offspring() != offspring || !waiting->serve(host_, slots, deadline))
        continue;
      // Kinds take turns.
      kind_queues_.splice(kind_queues_.end(), kind_queues_, waiting);
      return true;
    }
  }
  return progressed;
}

bool Dispatcher::take_arrivals(double time) {
  if (time - last_arrivals_ < arrivals_interval) return false;
  last_arrivals_ = time;
  submit_queue_.collect(arrivals_);
  KindQueue* waiting = nullptr;
  for (std::vector<TaskPointer>* tasks : {&arrivals_.from_callers, &arrivals_.from_tasks}) {
    for (TaskPointer& task : *tasks) {
      if (waiting == nullptr || &waiting->kind() != task->kind) waiting = &queue_of(*task->kind);
      waiting->queue().push(std::move(task), tasks == &arrivals_.from_tasks, time);
    }
    tasks->clear();
  }
  return waiting != nullptr;
}

KindQueue& Dispatcher::queue_of(const Kind& kind) {
  for (KindQueue& waiting : kind_queues_) {
    if (&waiting.kind() == &kind) return waiting;
  }
  KindQueue& waiting =
      kind_queues_.emplace_back(*context_, submit_queue_, kind, &kind != plain_kind_.get());
  select_devices(waiting);
  return waiting;
}

BatchPipeline& Dispatcher::pipeline_of(DeviceContext& device) {
  for (BatchPipeline& pipeline : pipelines_) {
    if (&pipeline.device() == &device) return pipeline;
  }
  return pipelines_.emplace_back(*context_, device, submit_queue_, options_);
}

void Dispatcher::select_devices(KindQueue& waiting) {
  std::vector<ReadyDevice> found;
  const auto ask = [&] {
    found = waiting.select_devices(now() - work_begun_, host_.size());
    return false;
  };
  while (survive(ask)) {
  }
  if (found.empty()) return;
  for (const ReadyDevice& one : found) {
    survive([&] {
      waiting.add_device(one, pipeline_of(*one.device));
      return false;
    });
  }
  const CorePlan cores = waiting.plan_cores(found);
  if (cores.slots() > 0) host_.use_at_most(cores.slots());
  master_spins_ = cores.master_spins && host_.size() < context_->settings.cores;
}

/// A slot in the middle of a long task cannot serve a device, so some are kept from them.
int Dispatcher::computing_slots() const {
  constexpr double margin = 1.5;
  double serving = 0;
  for (const KindQueue& waiting : kind_queues_)
    serving = std::max(serving, waiting.slots_for_devices());
  return host_.size() -
         static_cast<int>(std::lround(std::min<double>(margin * serving, host_.size())));
}

}  // namespace scfree::detail
