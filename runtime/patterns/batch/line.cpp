#include "patterns/batch/line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "patterns/core_plan.hpp"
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
double latency_of(const Route& route) {
  const double slot_rate = route.recruit.speed->slot.rate();
  const auto full_task = static_cast<double>(route.recruit.kernel->full_task);
  return trip_seconds + (slot_rate > 0 ? full_task / slot_rate : 0);
}

void run_whole(const Kind& kind, std::span<TaskPointer> tasks, std::vector<std::byte>& scratch,
               const Intake& intake) {
  constexpr Index cache_line = 64;
  const Index input_bytes = round_up(kind.input_bytes(), cache_line);
  const auto bytes = static_cast<std::size_t>(input_bytes + kind.output_bytes());
  std::size_t room = bytes + cache_line;
  if (scratch.size() < room) scratch.resize(room);
  void* start = scratch.data();
  auto* input = static_cast<std::byte*>(std::align(cache_line, bytes, start, room));

  Kind::Steps steps(kind);
  for (TaskPointer& task : tasks) {
    if (intake.failed()) return;
    steps.preprocess(*task, input);
    steps.compute(*task, input + input_bytes);
    steps.postprocess(*task, input + input_bytes);
    task.reset();
  }
}

}  // namespace

Line::Line(Machine& machine, Intake& intake, const Kind& kind, bool has_compute_step)
    : machine_(&machine),
      intake_(&intake),
      kind_(&kind),
      name_(machine.trace().enabled() ? machine.trace().keep(kind.name()) : ""),
      record_(&machine.record(kind.key())),
      cpu_computes_(!has_compute_step || (kind.has_cpu_code() && machine.cpu_slots() > 0)) {
  if (has_compute_step) recruiter_.emplace(machine, kind, *record_);
}

bool Line::is_busy() const {
  return queue_.size() + cpu_.in_hand > 0 || std::ranges::any_of(routes_, &Route::in_hand);
}

void Line::count_seconds(double seconds) {
  if (is_busy()) record_->seconds += seconds;
}

std::vector<Recruit> Line::recruit(double seconds, int slots) {
  if (!recruiter_) return {};
  const double rate = cpu_slot_.rate() * slots;
  std::vector<Recruit> recruits =
      recruiter_->recruit(seconds + (rate > 0 ? static_cast<double>(queue_.size()) / rate : 0));
  // It throws if nothing can run the kind.
  if (routes_.empty()) plan_cores(*machine_, *kind_, recruits);
  return recruits;
}

void Line::add_route(const Recruit& recruit, Conveyor& conveyor) {
  routes_.push_back({kind_, &queue_, &conveyor, recruit, name_});
}

double Line::slots_for_devices() const {
  double slots = 0;
  for (const Route& route : routes_) {
    if (route.in_hand == 0) continue;
    // A slot that computes is back after one errand, so only the tasks at hand can need it sooner.
    // The other slots are better spent on tasks that submit more.
    const auto supply = static_cast<double>(route.in_hand + queue_.size());
    slots += std::min(route.computing.rate(), supply / Hands::computing_seconds) *
             route.handling_seconds();
  }
  return slots;
}

/// A device is no help with tasks that cost the CPU as much to pack and unpack as to run.
bool Line::is_worth_it(const Route& route) const {
  if (machine_->settings().scheduler != Scheduler::adaptive || route.batches < trial_batches)
    return true;
  return route.handling_seconds() * cpu_slot_.rate() < 1;
}

void Line::list_claimants(int computing_slots) {
  const bool even = machine_->settings().scheduler == Scheduler::static_even;
  open_routes_.clear();
  claimants_.clear();
  for (Route& route : routes_) {
    if (route.closed || route.recruit.accelerator->is_lost || !is_worth_it(route)) continue;
    const Recruit& recruit = route.recruit;
    if (route.weight == 0)
      route.weight = even ? 1 / static_cast<double>(routes_.size()) : route.computing.rate();
    open_routes_.push_back(&route);
    claimants_.push_back({
        .rate = route.computing.rate(),
        .latency = latency_of(route),
        .weight = route.weight,
        .probe = most_slots(*machine_, *recruit.accelerator) * recruit.kernel->full_task,
        .in_hand = route.in_hand,
        .claimed = route.claimed,
    });
  }
  if (!cpu_computes_) return;
  cpu_.probe = std::max(1, computing_slots);
  cpu_.rate = cpu_slot_.rate() * static_cast<double>(cpu_.probe);
  cpu_.latency = cpu_.rate > 0 ? 1 / cpu_slot_.rate() : 0;
  if (cpu_.weight == 0) cpu_.weight = even ? 1 : cpu_.rate;
  claimants_.push_back(cpu_);
}

Index Line::claim(std::size_t claimant) const {
  return claim_of(machine_->settings().scheduler, claimants_, claimant, queue_.ready());
}

bool Line::serve(Hands& hands, int computing_slots, double deadline) {
  if (queue_.size() == 0) return false;
  list_claimants(computing_slots);
  // The CPU gains nothing by waiting for more.
  Index batch_size = open_routes_.empty() ? 1 : unlimited;
  for (const Route* route : open_routes_)
    batch_size = std::min(batch_size, route->conveyor->capacity(*route));
  queue_.flush(batch_size, deadline);

  // Devices would otherwise leave nothing to measure the CPU by.
  const bool cpu_first = cpu_.rate == 0;
  Index served = cpu_first ? serve_cpu(hands, computing_slots) : 0;
  for (std::size_t i = 0; i < open_routes_.size(); ++i) served += serve_device(*open_routes_[i], i);
  if (!cpu_first) served += serve_cpu(hands, computing_slots);
  if (served > 0 && machine_->settings().scheduler == Scheduler::adaptive) count_idle_time(served);
  return served > 0;
}

/// A worker that has long had no part in the `served` tasks loses its rates, and so is measured as
/// a newcomer is.
void Line::count_idle_time(Index served) {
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
  for (Route& route : routes_) {
    const auto trial_tasks = static_cast<double>(trial_batches * route.conveyor->capacity(route));
    const double handling = is_worth_it(route) ? 0 : trial_tasks * route.handling_seconds();
    if (!is_probe_due(route.idle, route.in_hand, latency_of(route) + handling)) continue;
    route.computing = route.packing = route.unpacking = route.recruit.speed->slot = {};
    route.batches = 0;
  }
}

Index Line::serve_device(Route& route, std::size_t claimant) {
  const Index count = claim(claimant);
  if (!route.conveyor->wants(route, count)) return 0;
  if (const std::optional<std::string> obstacle = route.conveyor->obstacle(queue_.next())) {
    const std::string message =
        fmt::format("{} cannot run {}: {}", route.recruit.accelerator->device.name(),
                    kind_->subject(), *obstacle);
    if (machine_->devices_required() || !cpu_computes_) throw DeviceError(message);
    machine_->journal().note("left out a device: " + message);
    route.closed = true;
    return 0;
  }
  const Index loaded = route.conveyor->load(route, count);
  claimants_[claimant].in_hand += loaded;
  claimants_[claimant].claimed += loaded;
  return loaded;
}

Index Line::serve_cpu(Hands& hands, int computing_slots) {
  if (!cpu_computes_ || hands.are_wanted()) return 0;
  const Settings& settings = machine_->settings();
  Index longest = std::max<Index>(1, to_elements(cpu_slot_.rate() * Hands::computing_seconds));
  if (settings.scheduler == Scheduler::dynamic) longest = settings.chunk.value_or(longest);

  const Index claimed = claim(claimants_.size() - 1);
  Index left = claimed;
  while (left > 0) {
    // The last tasks go in ever smaller errands, and only to slots that are idle.
    const Index for_a_slot = left / (2 * Index{hands.size()});
    const std::optional<int> slot =
        hands.free_to_compute(computing_slots, for_a_slot > 0 ? Hands::most_errands : 1);
    if (!slot) break;
    const Index count = std::clamp<Index>(for_a_slot, 1, longest);
    hands.post(*slot, take_errand(count));
    left -= count;
  }
  claimants_.back() = cpu_;
  return claimed - left;
}

Errand Line::take_errand(Index count) {
  auto tasks = std::make_shared<std::vector<TaskPointer>>(count);
  std::ranges::generate(*tasks, [&] { return queue_.take(); });
  cpu_.in_hand += count;
  cpu_.claimed += count;
  const double rate = cpu_slot_.rate();
  return {name_,
          count,
          true,
          rate > 0 ? static_cast<double>(count) / rate : 0,
          [this, tasks](auto& scratch) { run_whole(*kind_, *tasks, scratch, *intake_); },
          [this, count](double seconds) {
            cpu_slot_.add(static_cast<double>(count), seconds, cpu_memory);
            cpu_.in_hand -= count;
            intake_->count_finished(count);
          }};
}

}  // namespace scfree::detail
