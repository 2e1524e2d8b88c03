#include "patterns/mesh/mesh_execution.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "patterns/mesh/mesh_sample.hpp"
#include "patterns/mesh/mesh_source.hpp"
#include "schedule/cost_model.hpp"
#include "schedule/policies/dynamic.hpp"

namespace scfree::detail {

MeshExecution::MeshExecution(MeshState& mesh, const Loop& loop, const MeshLoop& call,
                             MeshValues* numbers)
    : Execution(mesh.context(), loop, mesh.count(call.over)),
      mesh_(&mesh),
      call_(call),
      slots_(mesh.context().cpu.slots() + 1) {
  Hash& id = edit_kernel().id.add("mesh", call.over);
  for (std::size_t position = 0; position < call.arguments.size(); ++position) {
    if (array(position) != nullptr) check_array(position);
    if (call.arguments[position].role == Role::ends) read_at_ends_.push_back(array(position));
    id.add(array(position) != nullptr ? array(position)->columns() : 0);
  }
  if (over_edges() && !mesh.connected())
    throw InputError(fmt::format("{} runs on particles that have no edges yet; call connect first",
                                 kernel().subject()));
  const std::string_view text = call.source->text;
  if (text.find("element") != std::string_view::npos && mentions(text, "element"))
    numbers_ = numbers != nullptr ? numbers : &mesh.numbers(call.over);
  if (over_edges()) id.add(lists().arity, lists().per_ell_row, mesh.has_hubs());
  edit_kernel().write = [this](const Capabilities& device, int group_size) {
    return plan_mesh_kernel(*this, device, group_size);
  };
}

void MeshExecution::check_array(std::size_t position) const {
  const Parameter& parameter = kernel().parameters[position];
  if (&array(position)->mesh() != mesh_)
    parameters().refuse(parameter, "is an array of another mesh");
  if (parameter.role == Role::add && lists().per_ell_row == 1) {
    parameters().refuse(
        parameter,
        "is Add, but on a directed mesh only an edge's last node takes increments; make it Into");
  }
  for (std::size_t earlier = 0; earlier < position; ++earlier) {
    const Parameter& other = kernel().parameters[earlier];
    if (array(earlier) == array(position) &&
        (changes_rows(parameter.role) || changes_rows(other.role))) {
      parameters().refuse(
          parameter,
          fmt::format(
              "is also that for \"{}\", and the loop changes it; give each an array of its own",
              other.name));
    }
  }
}

DeviceSelector::Constraints MeshExecution::constraints() {
  return {&context().recovery.shared, mesh_->is_on_devices(), &mesh_->speeds(kernel())};
}

std::unique_ptr<Sample> MeshExecution::sample(const CompiledKernel& /*built*/,
                                              SampleSite site) const {
  auto taken = std::make_unique<MeshSample>(*mesh_, call_, numbers_, site);
  return taken->empty() ? nullptr : std::move(taken);
}

std::vector<ArrayUse> MeshExecution::uses(std::size_t part, bool with_ghosts) const {
  const Part& own = mesh_->parts()[part];
  std::vector<ArrayUse> all = table_uses();
  for (std::size_t position = 0; position < call_.arguments.size(); ++position) {
    if (array(position) == nullptr) continue;
    const Role role = call_.arguments[position].role;
    const Range rows = array(position)->own_rows(part);
    ArrayUse use{&array(position)->piece(part), rows, changes_rows(role) ? rows : Range{},
                 position};
    if (role == Role::own_out) use.read = {};
    if (role == Role::ends && with_ghosts) use.read.end = own.ghost_rows().end;
    all.push_back(use);
  }
  if (numbers_ != nullptr)
    all.push_back({&numbers_->piece(part), numbers_->own_rows(part), {}, id_of_numbers()});
  if (!over_edges()) return all;
  for (std::size_t number = 0; ArrayData * list : own.lists->arrays())
    all.push_back(reading_all(*list, id_of_list(number++)));
  return all;
}

Index MeshExecution::partition(const DeviceSelector& selector, double /*seconds_left*/) {
  mesh_->partition(selector,
                   {[&](std::size_t part) { return uses(part, true); },
                    [&](const DeviceContext& device) { return totals().bytes_on(device); }});
  pack_exports(*mesh_, read_at_ends_);
  return 1;
}

HaloPlan MeshExecution::begin_pass(const Pass& /*pass*/) {
  for (const Argument& argument : call_.arguments) {
    if (argument.mesh_array != nullptr && changes_rows(argument.role))
      argument.mesh_array->outdate_ghosts();
  }
  return plan_ghosts(*mesh_, read_at_ends_);
}

/// The CPU also runs the parts of a device that was left out of this loop.
std::vector<Assignment> MeshExecution::assign(std::span<const ReadyDevice> ready,
                                              bool halos_arrived) {
  const std::span<const Part> parts = mesh_->parts();
  const auto owner_of = [&](const Part& part) {
    const auto found = std::ranges::find(ready, part.device, &ReadyDevice::device);
    return found != ready.end() ? &*found : nullptr;
  };
  std::vector<Assignment> all;
  for (std::size_t worker = 0; worker <= ready.size(); ++worker) {
    const ReadyDevice* owner = worker < ready.size() ? &ready[worker] : nullptr;
    const Index owned = std::ranges::count(parts, owner, owner_of);
    if (owned == 0) continue;
    Assignment& own = all.emplace_back(Assignment{.on_cpu = owner == nullptr});
    if (owner != nullptr) own.devices = {*owner};
    for (std::size_t number = 0; number < parts.size(); ++number) {
      const Part& part = parts[number];
      if (owner_of(part) != owner) continue;
      own.elements += over_edges() ? part.edges : part.nodes.size();
      own.work += part.share;
      const Index tasks = over_edges() ? part.lists->block_count : part.nodes.size();
      // Parts that take turns on a device would each be brought twice.
      const Index early = !over_edges()                ? tasks
                          : halos_arrived || owned > 1 ? 0
                                                       : part.lists->interior;
      if (early > 0) own.stages.push_back(plan_stage(number, {0, early}, false, owner));
      if (early < tasks) own.stages.push_back(plan_stage(number, {early, tasks}, true, owner));
    }
  }
  return all;
}

/// Tasks are nodes, or units of blocks.
Stage MeshExecution::plan_stage(std::size_t part, Range tasks, bool with_ghosts,
                                const ReadyDevice* owner) {
  return {.tasks = tasks,
          .policy = policy_for(mesh_->parts()[part], tasks, owner),
          .arrays = uses(part, with_ghosts),
          .needs_halos = with_ghosts,
          .cpu_task = owner == nullptr ? cpu_task_for(part) : CpuTask(),
          .full_cpu_task = over_edges() ? 1 : slice_height};
}

/// A device has its parts to itself, so tasks need not shrink to meet another worker's end. A pass
/// is so short that a few even ones for each slot take least of the master's time.
std::unique_ptr<Policy> MeshExecution::policy_for(const Part& part, Range tasks,
                                                  const ReadyDevice* owner) const {
  if (owner != nullptr && context().policy.weighs_costs() && owner->speed->slot.rate() > 0) {
    const WorkerTraits traits = owner->traits();
    const Index slots = std::min(owner->slots, owner->speed->resident_slots);
    const Index even = ceil_div(tasks.size(), (over_edges() ? 4 : 1) * slots);
    const Index longest =
        std::max<Index>(to_elements(owner->speed->slot.rate() * traits.longest_task), 1);
    return std::make_unique<DynamicPolicy>(round_up(std::min(even, longest), traits.full_task));
  }
  StageShape shape{tasks.end, over_edges() ? 1 : grain_of(tasks.end)};
  if (over_edges() && context().chunk)
    shape.chunk =
        ceil_div(*context().chunk, std::max<Index>(part.edges / part.lists->block_count, 1));
  return make_policy(context(), shape);
}

CpuTask MeshExecution::cpu_task_for(std::size_t part) {
  Lists& own = *mesh_->parts()[part].lists;
  if (over_edges()) pad(own);
  const PartView view{host_values<NodeBlock>(own.blocks.data()),
                      own.per_ell_row,
                      host_values<std::uint32_t>(own.first_diagonals.data()),
                      host_values<int>(own.counts.data()),
                      host_values<int>(own.others.data()),
                      numbers_ != nullptr ? host_values<Index>(numbers_->piece(part)) : nullptr};
  const int* units = host_values<int>(own.units.data());
  return [this, part, view, units, register_bytes = context().settings.register_bytes()](
             int slot, Range task) {
    auto& [operands_part, operands] = slots_[slot];
    if (operands.empty() || operands_part != part) {
      slots_[slot] = {part, totals().operands_of(slot)};
      for (std::size_t position = 0; position < operands.size(); ++position) {
        if (array(position) != nullptr)
          operands[position].values = array(position)->piece(part).host().values;
      }
    }
    call_.cpu_task(view, over_edges() ? Range{units[task.begin], units[task.end]} : task,
                   operands.data(), register_bytes);
  };
}

}  // namespace scfree::detail
