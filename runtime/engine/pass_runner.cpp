#include "engine/pass_runner.hpp"

#include <cmath>

namespace scfree::detail {

Index PassRunner::run(Index steps, const std::function<void(Execution&)>& on_bound) {
  steps_left_ = steps;
  agree_after([&] {
    execution_ = loop_->domain->bind(*context_, *loop_);
    selector_.emplace(*context_, execution_->kernel(), execution_->constraints());
    if (on_bound) on_bound(*execution_);
    partition();
  });
  while (steps_left_ > 0 && (steps_left_ == steps || !pauses_)) {
    // Passes of equal length, since a short one costs the CPU nearly as much as a long one.
    const Index passes = ceil_div(steps_left_, max_steps_);
    const Pass pass{ceil_div(steps_left_, passes), max_steps_, passes - 1,
                    passes == 1 && !is_replay_};
    steps_left_ -= pass.steps;
    agree_after([&] {
      run_pass(pass);
      partition();
    });
    execution_->commit_pass(rank_samples_);
  }
  selector_->end_loop();
  return steps - steps_left_;
}

/// Ranks that take time steps then agree on the next pass and on a pause, and learn their times.
void PassRunner::agree_after(const std::function<void()>& step) {
  Ranks& ranks = log_->ranks();
  double done = 0;
  ranks.together([&] {
    step();
    if (ranks.size() > 1) done = now();
  });
  if (ranks.size() > 1) context_->profiler.trace.add_message("wait for ranks", done, 0);
  if (!execution_->has_time_steps()) return;
  const bool would_pause = !is_replay_ && log_->wants_review();
  const std::array<Index, 3> own{max_steps_, std::llround(1e9 * pass_seconds_),
                                 would_pause ? 1 : 0};
  const std::vector<Index> all = ranks.share(own);
  rank_samples_.clear();
  for (std::size_t i = 0; i < all.size(); i += own.size()) {
    max_steps_ = std::min(max_steps_, all[i]);
    rank_samples_.push_back({.seconds = 1e-9 * static_cast<double>(all[i + 1])});
    pauses_ |= all[i + 2] != 0;
  }
}

std::span<const ReadyDevice> PassRunner::select_devices(double seconds, Range idle_rows) {
  const auto trial = [&](const DeviceContext& device, CompiledKernel& built) {
    for (const int halves : {1, 0, 2}) {
      const std::unique_ptr<Sample> sample = execution_->sample(built, {halves, idle_rows});
      CrossCheck found =
          sample ? try_sample(*context_, device, built, *loop_, *sample) : CrossCheck{};
      if (found.is_verdict()) return found;
    }
    return CrossCheck{};
  };
  return selector_->select(seconds, std::cref(trial));
}

void PassRunner::partition() {
  if (steps_left_ == 0 || execution_->pool().value_or(Range{0, 1}).empty()) return;
  const double seconds_left = step_seconds_ * static_cast<double>(steps_left_);
  select_devices(seconds_left, execution_->pool().value_or(Range{}));
  const double start = now();
  max_steps_ = execution_->partition(*selector_, seconds_left);
  preparing_seconds_ = now() - start;
}

void PassRunner::run_pass(const Pass& pass) {
  const Kernel& kernel = execution_->kernel();
  HaloExchange halos(*context_, execution_->begin_pass(pass));
  const double start = now();
  std::vector<Assignment> assignments = execution_->assign(selector_->ready(), halos.advance());
  std::vector<ReadyDevice> working;
  for (const Assignment& one : assignments)
    working.insert(working.end(), one.devices.begin(), one.devices.end());
  const PassSetup setup{context_,
                        &kernel,
                        &execution_->totals(),
                        &selector_->speeds(),
                        assignments.empty() ? CorePlan{} : selector_->plan_cores(working),
                        !working.empty()};
  std::list<WorkerPipeline> pipelines;
  for (Assignment& one : assignments) pipelines.emplace_back(setup, std::move(one));
  serve(halos, pipelines, setup.cores.masters_backoff());

  std::vector<TimingSample> samples(context_->devices.all().size() + 1);
  Index elements = 0;
  for (WorkerPipeline& pipeline : pipelines) {
    samples[pipeline.assignment().worker_number()] = pipeline.finish();
    elements += pipeline.assignment().elements;
  }
  execution_->totals().collect();
  pass_seconds_ = preparing_seconds_ + now() - start;
  step_seconds_ = pass_seconds_ / static_cast<double>(pass.steps);
  selector_->stats().seconds += pass_seconds_;
  context_->profiler.stats.loop_seconds += pass_seconds_;
  context_->profiler.trace.add_step(kernel.source->name, start, elements);
  execution_->end_pass(
      {kernel.id.value(), samples, pass_seconds_, static_cast<double>(pass.passes_left)});
  if (pass.delivers && context_->ranks.size() > 1) execution_->totals().gather();
}

void PassRunner::serve(HaloExchange& halos, std::list<WorkerPipeline>& pipelines, Backoff backoff) {
  // How often a shared pool looks for devices that have become ready.
  constexpr double selecting_interval = 5e-3;
  const bool is_open = execution_->pool() && selector_->expects_more();
  const double start = now();
  for (double last_selected = start, time = start;; time = now()) {
    const bool arrived = halos.advance();
    bool progressed = false;
    for (WorkerPipeline& pipeline : pipelines)
      progressed |= pipeline.advance(arrived, &pipeline == &pipelines.front() ? time : now());
    if (arrived && std::ranges::all_of(pipelines, &WorkerPipeline::done)) return;
    progressed ? backoff.reset() : backoff.wait();

    if (!is_open || time - last_selected < selecting_interval) continue;
    last_selected = time;
    for (const ReadyDevice& ready :
         select_devices((time - start) / pipelines.front().claimed_share(),
                        pipelines.front().unclaimed_rows()))
      pipelines.front().join(ready);
  }
}

}  // namespace scfree::detail
