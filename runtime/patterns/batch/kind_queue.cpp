#include "patterns/batch/kind_queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "schedule/cost_model.hpp"

namespace scfree::detail {
namespace {

/// How many seconds the CPU's rate remembers.
constexpr double cpu_memory = 50e-3;
/// What packing, the bus and a launch add to a task's time on a device.
constexpr double trip_seconds = 300e-6;
/// The first batches meet cold memory, and so do not tell what handling costs.
constexpr Index trial_batches = 8;

/// The seconds that a lone task takes.
double latency_of(const DeviceQueue& target) {
  const double slot_rate = target.ready.speed->slot.rate();
  const auto full_task = static_cast<double>(target.ready.kernel->full_task);
  return trip_seconds + (slot_rate > 0 ? full_task / slot_rate : 0);
}

void run_whole(const Kind& kind, std::span<TaskPointer> tasks, std::vector<std::byte>& scratch,
               const SubmitQueue& submit_queue) {
  constexpr Index cache_line = 64;
  const Index input_bytes = round_up(kind.input_bytes(), cache_line);
  const auto bytes = static_cast<std::size_t>(input_bytes + kind.output_bytes());
  std::size_t room = bytes + cache_line;
  if (scratch.size() < room) scratch.resize(room);
  void* start = scratch.data();
  auto* input = static_cast<std::byte*>(std::align(cache_line, bytes, start, room));

  Kind::Steps steps(kind);
  for (TaskPointer& task : tasks) {
    if (submit_queue.failed()) return;
    steps.preprocess(*task, input);
    steps.compute(*task, input + input_bytes);
    steps.postprocess(*task, input + input_bytes);
    task.reset();
  }
}

}  // namespace

KindQueue::KindQueue(Context& context, SubmitQueue& submit_queue, const Kind& kind,
                     bool has_compute_step)
    : context_(&context),
      submit_queue_(&submit_queue),
      kind_(&kind),
      name_(context.profiler.trace.keep(kind.kernel().source->name)),
      cpu_computes_(!has_compute_step || (kind.kernel().has_cpu_code && context.cpu.slots() > 0)) {
  if (has_compute_step) selector_.emplace(context, kind.kernel(), DeviceSelector::Constraints{});
}

bool KindQueue::is_busy() const {
  return queue_.size() + cpu_.in_hand > 0 ||
         std::ranges::any_of(device_queues_, &DeviceQueue::in_hand);
}

void KindQueue::count_seconds(double seconds) {
  if (selector_ && is_busy()) selector_->stats().seconds += seconds;
}

std::vector<ReadyDevice> KindQueue::select_devices(double seconds, int slots) {
  if (!selector_) return {};
  // A task's inputs are made only once, so its pipeline checks the first batches instead.
  const auto no_trial = [](const DeviceContext&, CompiledKernel&) { return CrossCheck{}; };
  const double rate = cpu_slot_.rate() * slots;
  selector_->select(seconds + (rate > 0 ? static_cast<double>(queue_.size()) / rate : 0), no_trial);
  // Among them are those of a call that one device's failure cut short.
  const std::span found = selector_->ready().subspan(devices_found_);
  devices_found_ += found.size();
  // It throws if nothing can run the kind.
  if (device_queues_.empty()) selector_->plan_cores(found);
  return {found.begin(), found.end()};
}

void KindQueue::add_device(const ReadyDevice& ready, BatchPipeline& pipeline) {
  device_queues_.push_back({kind_, &queue_, &pipeline, ready});
}

double KindQueue::slots_for_devices() const {
  double slots = 0;
  for (const DeviceQueue& target : device_queues_) {
    if (target.in_hand == 0) continue;
    // A slot that computes is back after one host task, so only the tasks at hand can need it
    // sooner. The other slots are better spent on tasks that submit more.
    const auto supply = static_cast<double>(target.in_hand + queue_.size());
    slots += std::min(target.computing.rate(), supply / HostWorkers::computing_seconds) *
             target.handling_seconds();
  }
  return slots;
}

/// A device is no help with tasks that cost the CPU as much to pack and unpack as to run.
bool KindQueue::is_worth_it(const DeviceQueue& target) const {
  if (!context_->policy.weighs_costs() || target.batches < trial_batches) return true;
  return target.handling_seconds() * cpu_slot_.rate() < 1;
}

void KindQueue::list_claimants(int computing_slots) {
  const bool even = context_->policy.rebalancing == Rebalancing::never;
  open_queues_.clear();
  claimants_.clear();
  for (DeviceQueue& target : device_queues_) {
    if (target.closed || !target.ready.device->is_usable() || !is_worth_it(target)) continue;
    const ReadyDevice& ready = target.ready;
    if (target.weight == 0)
      target.weight =
          even ? 1 / static_cast<double>(device_queues_.size()) : target.computing.rate();
    open_queues_.push_back(&target);
    claimants_.push_back({
        .rate = target.computing.rate(),
        .latency = latency_of(target),
        .weight = target.weight,
        .probe = ready.slots * ready.kernel->full_task,
        .in_hand = target.in_hand,
        .claimed = target.claimed,
    });
  }
  if (!cpu_computes_) return;
  cpu_.probe = std::max(1, computing_slots);
  cpu_.rate = cpu_slot_.rate() * static_cast<double>(cpu_.probe);
  cpu_.latency = cpu_.rate > 0 ? 1 / cpu_slot_.rate() : 0;
  if (cpu_.weight == 0) cpu_.weight = even ? 1 : cpu_.rate;
  claimants_.push_back(cpu_);
}

Index KindQueue::claim(std::size_t claimant) const {
  return claim_of(context_->policy, claimants_, claimant, queue_.ready());
}

bool KindQueue::serve(HostWorkers& host, int computing_slots, double deadline) {
  if (queue_.size() == 0) return false;
  list_claimants(computing_slots);
  // The CPU gains nothing by waiting for more.
  Index batch_size = open_queues_.empty() ? 1 : unlimited;
  for (const DeviceQueue* target : open_queues_)
    batch_size = std::min(batch_size, target->pipeline->capacity(*target));
  queue_.flush(batch_size, deadline);

  // Devices would otherwise leave nothing to measure the CPU by.
  const bool cpu_first = cpu_.rate == 0;
  Index served = cpu_first ? serve_cpu(host, computing_slots) : 0;
  for (std::size_t i = 0; i < open_queues_.size(); ++i) served += serve_device(*open_queues_[i], i);
  if (!cpu_first) served += serve_cpu(host, computing_slots);
  if (served > 0 && context_->policy.weighs_costs()) count_idle_time(served);
  return served > 0;
}

/// A worker that has long had no part in the `served` tasks loses its rates, and so is measured as
/// a newcomer is.
void KindQueue::count_idle_time(Index served) {
  double rate = 0;
  for (const Claimant& claimant : claimants_) rate += claimant.in_hand > 0 ? claimant.rate : 0;
  if (rate == 0) return;
  const auto is_probe_due = [&](ProbeTimer& idle, Index in_hand, double probe_seconds) {
    in_hand > 0 ? idle.restart() : idle.add(static_cast<double>(served) / rate);
    if (!idle.is_due(probe_seconds)) return false;
    idle.back_off();
    return true;
  };
  if (cpu_computes_ && is_probe_due(cpu_idle_, cpu_.in_hand, cpu_.latency)) cpu_slot_ = {};
  for (DeviceQueue& target : device_queues_) {
    const auto trial_tasks = static_cast<double>(trial_batches * target.pipeline->capacity(target));
    const double handling = is_worth_it(target) ? 0 : trial_tasks * target.handling_seconds();
    if (!is_probe_due(target.idle, target.in_hand, latency_of(target) + handling)) continue;
    target.computing = target.packing = target.unpacking = target.ready.speed->slot = {};
    target.batches = 0;
  }
}

Index KindQueue::serve_device(DeviceQueue& target, std::size_t claimant) {
  const Index count = claim(claimant);
  if (!target.pipeline->wants(target, count)) return 0;
  if (const std::optional<std::string> unsupported_reason =
          target.pipeline->unsupported_reason(queue_.next())) {
    const std::string message = fmt::format("{} cannot run {}: {}", target.ready.device->name(),
                                            kind_->kernel().subject(), *unsupported_reason);
    if (context_->settings.requires_devices() || !cpu_computes_) throw DeviceError(message);
    context_->profiler.note("left out a device: " + message);
    target.closed = true;
    return 0;
  }
  const Index loaded = target.pipeline->load(target, count);
  claimants_[claimant].in_hand += loaded;
  claimants_[claimant].claimed += loaded;
  return loaded;
}

Index KindQueue::serve_cpu(HostWorkers& host, int computing_slots) {
  if (!cpu_computes_ || host.are_wanted()) return 0;
  const Index longest = context_->chunk.value_or(
      std::max<Index>(1, to_elements(cpu_slot_.rate() * HostWorkers::computing_seconds)));
  const Index claimed = claim(claimants_.size() - 1);
  Index left = claimed;
  while (left > 0) {
    // The last tasks go in ever smaller host tasks, and only to slots that are idle.
    const Index for_a_slot = left / (2 * Index{host.size()});
    const std::optional<int> slot =
        host.free_to_compute(computing_slots, for_a_slot > 0 ? HostWorkers::max_queued : 1);
    if (!slot) break;
    const Index count = std::clamp<Index>(for_a_slot, 1, longest);
    host.post(*slot, take_host_task(count));
    left -= count;
  }
  claimants_.back() = cpu_;
  return claimed - left;
}

HostTask KindQueue::take_host_task(Index count) {
  auto tasks = std::make_shared<std::vector<TaskPointer>>(count);
  std::ranges::generate(*tasks, [&] { return queue_.take(); });
  cpu_.in_hand += count;
  cpu_.claimed += count;
  const double rate = cpu_slot_.rate();
  return {name_,
          count,
          true,
          rate > 0 ? static_cast<double>(count) / rate : 0,
          [this, tasks](auto& scratch) { run_whole(*kind_, *tasks, scratch, *submit_queue_); },
          [this, count](double seconds) {
            cpu_slot_.add(static_cast<double>(count), seconds, cpu_memory);
            cpu_.in_hand -= count;
            submit_queue_->count_finished(count);
          }};
}

}  // namespace scfree::detail
