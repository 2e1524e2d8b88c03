#include "patterns/stencil/rank_sweep.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "patterns/stencil/grid_sample.hpp"
#include "patterns/stencil/stencil_source.hpp"

namespace scfree::detail {

RankSweep::RankSweep(Context& context, const Loop& loop, const StencilLoop& call)
    : Execution(context, loop, 1), call_(call), stencil_(context, call_, parameters()) {
  stencil_.describe_code(edit_kernel().id);
  partitioning_ = &find_partitioning();
  edit_kernel().write = [this, fixes_integers = fix_integers()](const Capabilities& device,
                                                                int /*group_size*/) {
    return plan_stencil_kernel(stencil_, plan_for(device), device, fixes_integers);
  };
  partitioning_->workers.dismiss_lost(context.devices);
  if (context.cpu.slots() > 0 && partitioning_->cpu_steps == 0)
    partitioning_->cpu_steps = CpuPlan::best_depth(stencil_, context.settings.register_bytes());
}

Partitioning& RankSweep::find_partitioning() const {
  const auto [z, y, x] = stencil_.shape().extents;
  const std::uint64_t id = Hash(kernel().id.value(), z, y, x).value();
  const Rebalancing rebalancing = context().policy.rebalancing;
  return context()
      .kernels.partitionings
      .try_emplace(id,
                   Partitioning{{rebalancing, context().cpu.slots() > 0, Migration::incremental},
                                LoadBalancer::between_ranks(context().rank_rebalancing)})
      .first->second;
}

/// An integer may bound a loop over offsets, which is many times as fast if it is a constant. Or it
/// may count the calls, and must not cause a build each time. So the first few values are compiled
/// in. Returns whether these are.
bool RankSweep::fix_integers() {
  constexpr std::size_t max_builds = 3;
  std::string integers;
  for (const Parameter& parameter : kernel().parameters)
    integers += parameter.integer_text().value_or("");
  if (integers.empty()) return false;
  std::set<std::string>& seen = context().kernels.stats_of(kernel()).specializations;
  if (seen.size() < max_builds) seen.insert(integers);
  if (!seen.contains(integers)) return false;
  edit_kernel().id.add(integers);
  return true;
}

DevicePlan RankSweep::plan_for(const Capabilities& device) const {
  return DevicePlan::choose(stencil_, device, context().settings.group_size);
}

std::unique_ptr<Sample> RankSweep::sample(const CompiledKernel& built, SampleSite site) const {
  return GridSample::take(stencil_,
                          std::min<Index>(plan_for(built.limits).depth, call_.options.steps), site);
}

/// What it takes to bring the rank's whole slab to a device and back.
double RankSweep::moving_seconds(const DeviceContext& device) const {
  if (first_grid().current().addressed_by(device)) return 0;
  const Index cells = first_grid().slab().size() * stencil_.shape().layer_cells();
  return static_cast<double>(cells * stencil_.traffic_bytes()) / device.memory.staging_rate();
}

/// A device that was not asked for joins once the work is worth moving the layers to it.
void RankSweep::consider(const ReadyDevice& ready, bool must_use, double seconds_left) {
  const DeviceContext& device = *ready.device;
  LoadBalancer& balancer = partitioning_->workers;
  if (!balancer.admitted(device.number)) {
    const Index room = room_for_layers(stencil_, device, totals().bytes_on(device));
    if (!context().settings.requires_devices() && room <= Index{2} * stencil_.reach().z) {
      return context().profiler.note(
          fmt::format("left out {}: the layers that one step of {} needs do not fit its memory",
                      device.name(), kernel().subject()));
    }
    if (!must_use && !balancer.is_worth_moving(moving_seconds(device), seconds_left)) return;
    balancer.admit(device, room >= first_grid().slab().size());
  }
  devices_.push_back({ready, plan_for(ready.kernel->limits)});
}

Index RankSweep::partition(const DeviceSelector& selector, double seconds_left) {
  for (const ReadyDevice& ready : selector.ready()) {
    const auto is_its = [&](const DeviceSlab& slab) { return slab.ready.device == ready.device; };
    if (std::ranges::none_of(devices_, is_its))
      consider(ready, !selector.expects_more(), seconds_left);
  }
  if (const Index steps = first_grid().excerpt_steps(); steps > 0)
    return own_max_steps_ = static_cast<int>(steps);
  // The CPU runs any number of steps, and a device's kernel only up to its own.
  std::optional<Index> steps;
  for (const DeviceSlab& slab : devices_) {
    const DeviceContext& device = *slab.ready.device;
    if (partitioning_->workers.share_of(device.number) == 0) continue;
    // Halos should take no more than half of what streams through a device.
    const Index fitting = room_for_layers(stencil_, device, totals().bytes_on(device)) /
                          std::max(1, 4 * stencil_.reach().z);
    steps = std::min(steps.value_or(unlimited), std::clamp<Index>(fitting, 1, slab.plan.depth));
  }
  return own_max_steps_ = static_cast<int>(steps.value_or(partitioning_->cpu_steps));
}

void RankSweep::divide_layers() {
  LoadBalancer& balancer = partitioning_->workers;
  if (balancer.pending()) balancer.applied();
  std::vector<double> shares;
  shares.reserve(devices_.size() + 1);
  for (const DeviceSlab& slab : devices_)
    shares.push_back(balancer.share_of(slab.ready.device->number));
  // The devices that had every layer may still be building for other integers.
  const bool is_unclaimed = std::ranges::count(shares, 0.0) == std::ssize(shares);
  shares.push_back(is_unclaimed ? 1 : balancer.share_of(0));
  Index unit = 1;
  for (const Field& field : stencil_.fields())
    unit = std::max(unit, field.updated ? field.grid->current().border_rows() : 1);
  const Borders borders = split_layers(first_grid().slab(), shares, unit);
  cpu_layers_ = slab_of(borders, devices_.size());
  halos_.wraps_on_device = false;
  for (std::size_t i = 0; i < devices_.size(); ++i) {
    DeviceSlab& slab = devices_[i];
    slab.layers = slab_of(borders, i);
    slab.room =
        room_for_layers(stencil_, *slab.ready.device, totals().bytes_on(*slab.ready.device));
    halos_.wraps_on_device |= stencil_.periodic() && slab.layers == stencil_.shape().layers() &&
                              context().ranks.size() == 1 &&
                              !slab.streams(stencil_, halos_.steps.count);
  }
}

HaloPlan RankSweep::begin_pass(const Pass& pass) {
  pass_ = pass;
  halos_.steps = {static_cast<int>(pass.steps), pass.delivers && !totals().empty()};
  const Borders borders = first_grid().borders();
  const bool needs_margins = context().ranks.size() > 1 || stencil_.periodic();
  for (const Field& field : stencil_.fields())
    field.grid->arrange(borders, needs_margins ? pass.max_steps * stencil_.reach().z : 0);
  divide_layers();
  return plan_halos();
}

/// The host gets whatever a device has of others' layers, and the ends of its own.
HaloPlan RankSweep::plan_halos() const {
  HaloPlan plan{"halos"};
  const Index depth = halos_.depth();
  const auto halos_of = [&](int rank) -> std::vector<Range> {
    const Range slab = slab_of(first_grid().borders(), rank);
    if (slab.empty()) return {};
    return {{halos_.readable(slab).begin, slab.begin}, {slab.end, halos_.readable(slab).end}};
  };
  const std::vector<Field>& fields = stencil_.fields();
  for (auto field = fields.begin(); field != fields.end(); ++field) {
    if (std::ranges::find(fields, field->grid, &Field::grid) != field) continue;
    ArrayData& array = field->grid->current();
    for (const auto& device : context().devices.all()) {
      const auto slab = std::ranges::find(devices_, device.get(),
                                          [](const DeviceSlab& one) { return one.ready.device; });
      const Range own = slab != devices_.end() ? slab->layers : Range{};
      for (const Range others : RangeSet(own).gaps(array.all_rows()).ranges())
        plan.write_backs.push_back({device.get(), &array, others});
      if (own.empty()) continue;
      if (halos_.needs_before(own))
        plan.downloads.push_back({device.get(), &array, {own.begin, own.begin + depth}});
      if (halos_.needs_after(own))
        plan.downloads.push_back({device.get(), &array, {own.end - depth, own.end}});
    }
    if (!field->grid->has_halos(depth, stencil_.periodic()))
      plan_transfers(plan, context().ranks, first_grid().borders(), halos_of, array, array);
  }
  return plan;
}

std::vector<Assignment> RankSweep::assign(std::span<const ReadyDevice> /*ready*/,
                                          bool halos_arrived) {
  for (const Field& field : stencil_.fields()) {
    if (field.updated) field.grid->next().invalidate(field.grid->next().all_rows());
  }
  std::vector<Assignment> all;
  const auto add = [&](Range layers, std::vector<ReadyDevice> devices, std::vector<Stage> stages) {
    const Index work = layers.size() * pass_.steps;
    const bool on_cpu = devices.empty();
    all.push_back({std::move(devices), on_cpu, false, std::move(stages),
                   work * stencil_.shape().layer_cells(), static_cast<double>(work)});
  };
  for (const DeviceSlab& slab : devices_) {
    if (slab.layers.empty()) continue;
    const Index passes_run = partitioning_->device_passes[slab.ready.device]++;
    add(slab.layers, {slab.ready},
        slab.stages(halos_, halos_arrived, table_uses(), passes_run, context().chunk));
  }
  if (!cpu_layers_.empty()) add(cpu_layers_, {}, cpu_stages(halos_arrived));
  return all;
}

std::vector<Stage> RankSweep::cpu_stages(bool halos_arrived) {
  if (!cpu_plan_ || cpu_plan_->depth != own_max_steps_) {
    sweepers_.clear();
    sweepers_.resize(context().cpu.slots() + 1);
    cpu_plan_.emplace(stencil_, own_max_steps_, context().settings.register_bytes());
  }
  std::vector<const Device*> working;
  for (const DeviceSlab& slab : devices_) {
    if (!slab.layers.empty()) working.push_back(slab.ready.device);
  }
  const TileCosts costs =
      cpu_plan_->costs(stencil_, context().cpu.plan_cores(true, working).slots());
  std::vector<Stage> stages;
  for (const TiledLayers& part : cut_slab(halos_, cpu_layers_, costs, !halos_arrived)) {
    stages.push_back(part.stage(context().chunk));
    stages.back().cpu_task = [this, tiling = part.tiling](int slot, Range tiles) {
      run_tiles(tiling, slot, tiles);
    };
  }
  return stages;
}

void RankSweep::run_tiles(const Tiling& tiling, int slot, Range tiles) {
  std::unique_ptr<TileSweeper>& sweeper = sweepers_[slot];
  if (!sweeper)
    sweeper = std::make_unique<TileSweeper>(stencil_, *cpu_plan_, totals().operands_of(slot),
                                            context().settings.register_bytes());
  for (Index tile = tiles.begin; tile < tiles.end; ++tile)
    sweeper->run(tiling.layers_of(tile), tile % tiling.columns, halos_.steps);
}

void RankSweep::end_pass(const LoadBalancer::TimedPass& timing) {
  double moving = 0;
  for (const DeviceSlab& slab : devices_)
    moving = std::max(moving, moving_seconds(*slab.ready.device));
  partitioning_->workers.record(timing, moving);
}

/// Every rank works out the borders from the same numbers, and so gets the same ones.
void RankSweep::commit_pass(std::span<TimingSample> ranks) {
  for (const Field& field : stencil_.fields()) {
    field.updated
        ? field.grid->advance()
        : field.grid->note_halos(halos_.wraps_on_device ? 0 : halos_.depth(), stencil_.periodic());
  }
  if (ranks.size() == 1) return;

  for (std::size_t rank = 0; rank < ranks.size(); ++rank)
    ranks[rank].work =
        static_cast<double>(slab_of(first_grid().borders(), rank).size() * pass_.steps);
  const auto slab_bytes =
      static_cast<double>(first_grid().cells() * stencil_.traffic_bytes()) / context().ranks.size();
  const double seconds = std::ranges::max(ranks, {}, &TimingSample::seconds).seconds;
  LoadBalancer& balancer = partitioning_->ranks;
  balancer.record({0, ranks, seconds, static_cast<double>(pass_.passes_left)},
                  slab_bytes / LoadBalancer::host_copy_rate);
  if (!balancer.pending()) return;
  const Borders borders = split_layers(stencil_.shape().layers(), balancer.shares());
  balancer.applied();
  for (const Field& field : stencil_.fields()) field.grid->arrange(borders, 0);
  partitioning_->workers.applied();
}

}  // namespace scfree::detail
