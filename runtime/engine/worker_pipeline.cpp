#include "engine/worker_pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/pass.hpp"
#include "schedule/cost_model.hpp"
#include "schedule/policies/dynamic.hpp"

namespace scfree::detail {

Shift::Shift(MeshJob& job, std::vector<std::size_t> parts, bool ghosts_arrived, WorkerStats& stats)
    : job_(&job), parts_(std::move(parts)), stats_(&stats), elements_before_(stats.elements) {
  Trace& trace = job.mesh().machine().trace();
  if (trace.enabled()) label_ = trace.keep(job.name());
  const auto add_stage = [&](Stage stage) {
    if (!stage.tasks.empty()) stages_.push_back(stage);
  };
  for (const std::size_t number : parts_) {
    const Part& part = job.mesh().parts()[number];
    if (!job.over_edges()) {
      add_stage({number, part.own_rows(), false});
      continue;
    }
    // Parts that take turns on a device would each be brought twice.
    const Index early = ghosts_arrived || parts_.size() > 1 ? 0 : part.lists->interior;
    add_stage({number, {0, early}, false});
    add_stage({number, {early, part.lists->block_count}, true});
  }
}

std::unique_ptr<Policy> Shift::policy_for(const Stage& stage) const {
  const Settings& settings = job_->mesh().machine().settings();
  if (!job_->over_edges()) return make_policy(settings, stage.tasks.end, grain_of(stage.tasks.end));
  if (settings.scheduler != Scheduler::dynamic || !settings.chunk)
    return make_policy(settings, stage.tasks.end, 1);
  const Part& part = job_->mesh().parts()[stage.part];
  const Index edges_in_a_unit = std::max<Index>(part.edges / part.lists->block_count, 1);
  return std::make_unique<DynamicPolicy>(ceil_div(*settings.chunk, edges_in_a_unit));
}

bool Shift::advance(bool ghosts_arrived) {
  if (stages_.empty()) return false;
  const Stage& stage = stages_.front();
  if (!master_) {
    if (stage.needs_ghosts && !ghosts_arrived) return false;
    stage_begun_ = now();
    policy_ = policy_for(stage);
    begin(stage, master_.emplace(stage.tasks, *policy_));
  }
  const bool progressed = master_->poll(now());
  if (!master_->done()) return progressed;
  master_.reset();
  end();
  stages_.pop_front();
  seconds_ += now() - stage_begun_;
  return true;
}

Shares::TimingSample Shift::finish() {
  collect();
  Shares::TimingSample lap{.seconds = seconds_};
  stats_->elements = elements_before_;
  for (const std::size_t number : parts_) {
    const Part& part = job_->mesh().parts()[number];
    stats_->elements += job_->over_edges() ? part.edges : part.nodes.size();
    lap.share += part.share;
  }
  return lap;
}

CpuShift::CpuShift(MeshJob& job, std::vector<std::size_t> parts, bool ghosts_arrived,
                   CorePlan cores, bool beside_devices)
    : Shift(job, std::move(parts), ghosts_arrived, job.mesh().machine().journal().cpu),
      cores_(cores),
      beside_devices_(beside_devices),
      operands_(job.mesh().machine().cpu_slots() + 1) {}

void CpuShift::begin(const Stage& stage, Master& master) {
  MeshState& mesh = job().mesh();
  Lists& lists = *mesh.parts()[stage.part].lists;
  use_on_host(job().uses(stage.part, stage.needs_ghosts));
  if (job().over_edges()) pad(lists);
  part_ = stage.part;
  units_ = host_values<int>(lists.units.data());
  view_ = {
      host_values<NodeBlock>(lists.blocks.data()),
      lists.per_seat,
      host_values<std::uint32_t>(lists.first_rows.data()),
      host_values<int>(lists.counts.data()),
      host_values<int>(lists.others.data()),
      job().numbers() != nullptr ? host_values<Index>(job().numbers()->piece(part_)) : nullptr};
  for (std::vector<Operand>& operands : operands_) operands.clear();
  add_cpu_slots(master, mesh.machine(), cores_, mesh.speeds(job().key()),
                {&task_, job().over_edges() ? 1 : slice_seats, beside_devices_});
}

void CpuShift::run(int slot, Range task) {
  const Machine& machine = job().mesh().machine();
  std::vector<Operand>& operands = operands_[slot];
  if (operands.empty()) {
    operands = job().totals().operands_of(slot);
    for (std::size_t position = 0; position < operands.size(); ++position) {
      if (const MeshValues* array = job().array(position))
        operands[position].values = array->piece(part_).host().values;
    }
  }
  Track* track = machine.cpu_track();
  const double begin = track != nullptr ? now() : 0;
  job().loop().cpu_task(view_,
                        job().over_edges() ? Range{units_[task.begin], units_[task.end]} : task,
                        operands.data(), machine.settings().register_bytes());
  if (track != nullptr) track->add(slot, {label(), begin, now(), task.size()});
}

DeviceShift::DeviceShift(MeshJob& job, std::vector<std::size_t> parts, bool ghosts_arrived,
                         const ReadyDevice& recruit, bool master_spins)
    : Shift(job, std::move(parts), ghosts_arrived, recruit.accelerator->stats),
      GroupWorker(*recruit.accelerator, *recruit.kernel, job.source(),
                  max_slots(job.mesh().machine(), *recruit.accelerator), master_spins),
      speed_(&job.mesh().speeds(job.key()).devices[accelerator_].speed) {
  accelerator_->stats.loop = label();
}

/// A device has its parts to itself, so tasks need not shrink to meet another worker's end. A pass
/// is so short that a few even ones for each slot take least of the master's time.
std::unique_ptr<Policy> DeviceShift::policy_for(const Stage& stage) const {
  const double rate = speed_->slot.rate();
  if (job().mesh().machine().settings().scheduler != Scheduler::adaptive || rate == 0)
    return Shift::policy_for(stage);
  const Index tasks_for_a_slot = job().over_edges() ? 4 : 1;
  const Index even =
      ceil_div(stage.tasks.size(), tasks_for_a_slot * std::min(slots_, speed_->resident_slots));
  const Index longest = std::max<Index>(to_elements(rate * traits_.longest_task), 1);
  return std::make_unique<DynamicPolicy>(round_up(std::min(even, longest), traits_.full_task));
}

void DeviceShift::begin(const Stage& stage, Master& master) {
  MeshState& mesh = job().mesh();
  const std::vector<RowUse> uses = job().uses(stage.part, stage.needs_ghosts);
  const std::size_t tables = job().table_count();
  for (const RowUse& table : std::span(uses).first(tables)) table.array->fetch(table.read);
  guarded([&] { accelerator_->memory.workspace(job().totals().bytes_on(*accelerator_)); });
  const Lease& lease = lease_.emplace(*accelerator_, uses);
  if (accelerator_->device.path() == Path::fused && lease.copies()) {
    mesh.machine().journal().note(fmt::format(
        "{} cannot address every array in place, so some are copied", accelerator_->device.name()));
  }

  guarded([&] {
    if (job().has_reductions() && !std::exchange(emits_, true))
      job().totals().begin_on(*accelerator_);
    cl::Kernel& kernel = kernel_->kernel;
    cl_uint position = MailboxBank::argument_count;
    for (std::size_t table = 0; table < tables; ++table) {
      lease.pointer(table).pass_to(kernel, position++);
      kernel.setArg(position++, cl_long{0});
    }
    position = job().totals().pass_to(*accelerator_, kernel, position);
    for (std::size_t use = tables; use < uses.size(); ++use)
      lease.pointer(use).pass_to(kernel, position++);
  });
  master.add(*this, *speed_, accelerator_->stats);
}

void DeviceShift::end() {
  if (lease_) lease_->commit();
  lease_.reset();
}

void DeviceShift::collect() {
  if (emits_) guarded([&] { job().totals().end_on(*accelerator_); });
}

}  // namespace scfree::detail
