#include "patterns/batch/conveyor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "patterns/core_plan.hpp"
#include "patterns/group_worker.hpp"
#include "schedule/clock.hpp"
#include "schedule/cost_model.hpp"

namespace scfree::detail {
namespace {

/// One is computed, while others are packed, on the bus, and unpacked.
constexpr Index batches_under_way = 4;
/// How many seconds a route's rates remember.
constexpr double route_memory = 20e-3;

}  // namespace

/// The work-groups of one batch's pass, whose data is all in place.
class Conveyor::Groups final : public GroupWorker {
 public:
  Groups(const Route& route, int slots, bool master_spins)
      : GroupWorker(*route.recruit.accelerator, *route.recruit.kernel, route.kind->source(), slots,
                    master_spins) {
    traits_.holds_results = false;
  }
};

Conveyor::Batch::Batch(Conveyor& conveyor)
    : inputs(conveyor.accelerator_->memory, conveyor.accelerator_->device.copy_queue(),
             Direction::to_device),
      outputs(conveyor.accelerator_->memory, conveyor.return_queue_, Direction::to_host) {}

/// The batches take at most half of a device's memory, and the cache a quarter.
Conveyor::Conveyor(Machine& machine, Accelerator& accelerator, Intake& intake,
                   const BatchOptions& options)
    : machine_(&machine),
      accelerator_(&accelerator),
      intake_(&intake),
      batch_size_(options.batch_size),
      batch_bytes_(std::min(options.buffer_bytes, accelerator.memory.largest_buffer() / 2) /
                   batches_under_way),
      return_queue_(accelerator.device.make_queue()),
      cache_(std::min(options.cache_bytes, accelerator.memory.largest_buffer() / 4)) {
  for (Index i = 0; i < batches_under_way; ++i) spare_.emplace_back(*this);
}

Conveyor::~Conveyor() {
  pass_.reset();
  accelerator_->memory.settle();
  accelerator_->memory.release(cache_buffer_, cache_.capacity());
}

Index Conveyor::capacity(const Route& route) const {
  const Index bytes = std::max<Index>(1, route.kind->input_bytes() + route.kind->output_bytes());
  const Index most = std::clamp<Index>(batch_bytes_ / bytes, 1, batch_size_);
  // A few more than a multiple of this would keep most of the device waiting for them.
  const Index round =
      accelerator_->device.capabilities().compute_units * route.recruit.kernel->full_task;
  return most > round ? round_down(most, round) : most;
}

bool Conveyor::wants(const Route& route, Index tasks) const {
  const auto coming = [](const Batch& batch) { return batch.stage < Stage::computing; };
  return tasks > 0 && !spare_.empty() && !draining_ &&
         (tasks >= capacity(route) || std::ranges::none_of(under_way_, coming));
}

std::optional<std::string> Conveyor::obstacle(const Task& task) const {
  Index bytes = 0;
  for (auto table = task.tables.begin(); table != task.tables.end(); ++table) {
    if (std::find(task.tables.begin(), table, *table) == table)
      bytes += TableCache::footprint(std::ssize((*table)->bytes));
  }
  if (bytes <= cache_.capacity()) return std::nullopt;
  return fmt::format(
      "a task's tables take {} bytes, and the cache holds {}; raise cache_bytes or --device-memory",
      bytes, cache_.capacity());
}

Index Conveyor::load(Route& route, Index count) {
  Batch& batch = spare_.front();
  batch.route = &route;
  batch.number = loaded_;
  translate_errors(accelerator_->device,
                   [&] { fill(batch, *route.queue, std::min(count, capacity(route))); });
  if (batch.tasks.empty()) return 0;

  batch.tables = std::exchange(unsent_, {});
  batch.stage = Stage::packing;
  batch.handed_out = batch.handled = 0;
  route.in_hand += batch.size();
  route.claimed += batch.size();
  ++loaded_;
  under_way_.splice(under_way_.end(), spare_, spare_.begin());
  if (accelerator_->device.copy_overlap())
    batch.upload =
        accelerator_->memory.start(Direction::to_device, std::exchange(batch.tables.uploads, {}));
  return batch.size();
}

/// Pinning is slow, so trays grow in a few large steps. Freeing one waits for a running kernel.
bool Conveyor::make_room(Batch& batch, Index count) {
  const Kind& kind = *batch.route->kind;
  const Index roomy = std::min(capacity(*batch.route), 16 * count);
  for (const auto& [tray, bytes] :
       {std::pair{&batch.inputs, kind.input_bytes()}, {&batch.outputs, kind.output_bytes()}}) {
    if (!tray->is_ready()) return false;
    if (tray->bytes() >= count * bytes) continue;
    draining_ = pass_ && tray->bytes() > 0;
    if (draining_) return false;
    tray->resize(roomy * bytes);
  }
  return batch.inputs.is_ready() && batch.outputs.is_ready();
}

void Conveyor::fill(Batch& batch, TaskQueue& queue, Index count) {
  const Kind& kind = *batch.route->kind;
  if (!make_room(batch, count)) return;
  if (!kind.table_row_bytes().empty() && cache_buffer_() == nullptr)
    cache_buffer_ = accelerator_->memory.allocate(cache_.capacity());

  if (under_way_.empty() && !place_tables(batch, queue.next())) {
    // The task's own tables stand in each other's way.
    cache_.clear();
    unsent_ = {};
  }
  while (batch.size() < count && place_tables(batch, queue.next()))
    batch.tasks.push_back(queue.take());
}

bool Conveyor::place_tables(Batch& batch, const Task& task) {
  const Kind& kind = *batch.route->kind;
  std::byte* record = batch.inputs.host() + batch.size() * kind.input_bytes();
  places_.resize(task.tables.size());
  for (std::size_t i = 0; i < task.tables.size(); ++i) {
    if (!batch.tasks.empty() && batch.tasks.back()->tables[i] == task.tables[i]) continue;
    const SharedBytes& table = *task.tables[i];
    const Index bytes = std::ssize(table.bytes);
    const std::optional<TableCache::Found> found = cache_.place(table.serial, bytes, batch.number);
    if (!found) return false;
    if (found->is_new) {
      unsent_.holds.push_back(task.hold);
      // A copy to a device only reads.
      unsent_.uploads.push_back({&cache_buffer_, found->offset,
                                 const_cast<std::byte*>(table.bytes.data()), nullptr, 0, bytes});
    }
    places_[i] = {found->offset, bytes / kind.table_row_bytes()[i]};
  }
  std::ranges::copy(std::as_bytes(std::span(places_)), record);
  return true;
}

bool Conveyor::wants_hands() const {
  return std::ranges::any_of(under_way_, [](const Batch& batch) {
    return (batch.stage == Stage::packing || batch.stage == Stage::unpacking) &&
           batch.handed_out < batch.size();
  });
}

bool Conveyor::advance(Hands& hands, bool master_spins, double time) {
  bool progressed = false;
  translate_errors(accelerator_->device, [&] {
    for (Batch& batch : under_way_) progressed |= advance(batch, hands, master_spins, time);
  });
  while (!under_way_.empty() && under_way_.front().stage == Stage::unpacking &&
         under_way_.front().handled == under_way_.front().size()) {
    Batch& batch = under_way_.front();
    ++batch.route->batches;
    batch.tasks.clear();
    batch.tables = {};
    // In front, so that more trays are pinned only while these are all in use.
    spare_.splice(spare_.begin(), under_way_, under_way_.begin());
    progressed = true;
  }
  return progressed;
}

bool Conveyor::advance(Batch& batch, Hands& hands, bool master_spins, double time) {
  if (accelerator_->is_lost && needs_device(batch)) {
    salvage(batch, time);
    return true;
  }
  const auto trays_arrived = [&] {
    return batch.inputs.has_arrived() && batch.outputs.has_arrived();
  };
  switch (batch.stage) {
    case Stage::packing:
      if (batch.handled < batch.size()) return hand_out(batch, hands);
      pass_trays(batch, Direction::to_device);
      batch.stage = Stage::leaving;
      return true;
    case Stage::leaving:
      if (!trays_arrived() || !accelerator_->memory.landed(batch.upload)) return false;
      batch.upload = nullptr;
      batch.stage = Stage::landed;
      return true;
    case Stage::landed:
      // In order, since a batch may use tables that an earlier one brings.
      if (batch.number != computed_) return false;
      begin_pass(batch, master_spins);
      batch.stage = Stage::computing;
      time = now();
      [[fallthrough]];
    case Stage::computing: {
      const bool progressed = pass_->sweep(time);
      if (!pass_->done()) return progressed;
      end_pass(batch, time);
      batch.stage = Stage::returning;
      return true;
    }
    case Stage::returning:
      if (!trays_arrived()) return false;
      batch.stage = Stage::unpacking;
      batch.handed_out = batch.handled = 0;
      return true;
    case Stage::unpacking:
      break;
  }
  return hand_out(batch, hands);
}

bool Conveyor::needs_device(const Batch& batch) {
  return batch.stage == Stage::packing ? batch.handled == batch.size()
                                       : batch.stage != Stage::unpacking;
}

/// The tasks keep their inputs, since a preprocess runs only once. The batch has none to unpack.
void Conveyor::salvage(Batch& batch, double time) {
  pass_.reset();
  Route& route = *batch.route;
  if (batch.stage != Stage::returning) route.in_hand -= batch.size();
  const Index bytes = route.kind->input_bytes();
  const std::byte* input = batch.inputs.contents();
  for (TaskPointer& task : batch.tasks) {
    task->salvaged_input = std::make_unique<const std::vector<std::byte>>(input, input + bytes);
    input += bytes;
    route.queue->push(std::move(task), false, time);
  }
  batch.tasks.clear();
  batch.stage = Stage::unpacking;
  batch.handed_out = batch.handled = 0;
}

bool Conveyor::hand_out(Batch& batch, Hands& hands) {
  const bool packs = batch.stage == Stage::packing;
  Route& route = *batch.route;
  RateMeter& meter = packs ? route.packing : route.unpacking;
  const Index even = ceil_div(batch.size(), hands.size());
  const Index size =
      meter.rate() > 0
          ? std::clamp<Index>(to_elements(meter.rate() * Hands::serving_seconds), 1, even)
          : even;
  const Index before = batch.handed_out;
  while (batch.handed_out < batch.size()) {
    const std::optional<int> slot = hands.free_to_serve();
    if (!slot) break;
    const Range tasks{batch.handed_out, std::min(batch.handed_out + size, batch.size())};
    batch.handed_out = tasks.end;
    const auto done = [this, &batch, &meter, tasks, packs](double seconds) {
      meter.add(static_cast<double>(tasks.size()), seconds, route_memory);
      batch.handled += tasks.size();
      if (!packs) intake_->count_finished(tasks.size());
    };
    hands.post(
        *slot,
        {packs ? "preprocess" : "postprocess", tasks.size(), false, 0,
         [this, &batch, tasks, packs](auto& /*scratch*/) { handle(batch, tasks, packs); }, done});
  }
  return batch.handed_out > before;
}

void Conveyor::handle(Batch& batch, Range tasks, bool packs) const {
  const Kind& kind = *batch.route->kind;
  Kind::Steps steps(kind);
  for (Index i = tasks.begin; i < tasks.end && !intake_->failed(); ++i) {
    if (packs) {
      steps.preprocess(*batch.tasks[i], batch.inputs.host() + i * kind.input_bytes());
    } else {
      steps.postprocess(*batch.tasks[i], batch.outputs.host() + i * kind.output_bytes());
      batch.tasks[i].reset();
    }
  }
}

void Conveyor::pass_trays(Batch& batch, Direction side) {
  const Kind& kind = *batch.route->kind;
  batch.inputs.hand_to(side, batch.size() * kind.input_bytes());
  batch.outputs.hand_to(side, batch.size() * kind.output_bytes());
}

void Conveyor::begin_pass(Batch& batch, bool master_spins) {
  const Route& route = *batch.route;
  // Without overlap, the cache is written only between launches.
  accelerator_->memory.copy(Direction::to_device, std::exchange(batch.tables.uploads, {}));
  cl::Kernel& kernel = route.recruit.kernel->kernel;
  const cl_uint position = route.kind->pass_values(kernel);
  batch.inputs.device().pass_to(kernel, position);
  batch.outputs.device().pass_to(kernel, position + 1);
  DevicePointer{cache_buffer_()}.pass_to(kernel, position + 2);

  accelerator_->tally.loop = route.name;
  groups_ = std::make_unique<Groups>(route, most_slots(*machine_, *accelerator_), master_spins);
  pass_.emplace(Range{0, batch.size()}, policy_);
  pass_->add(*groups_, *route.recruit.speed, accelerator_->tally);
  pass_begun_ = now();
}

void Conveyor::end_pass(Batch& batch, double time) {
  pass_.reset();
  draining_ = false;
  pass_trays(batch, Direction::to_host);
  batch.route->computing.add(static_cast<double>(batch.size()), time - pass_begun_, route_memory);
  batch.route->in_hand -= batch.size();
  machine_->trace().add_step(batch.route->name, pass_begun_, batch.size());
  cache_.release(computed_++);
}

}  // namespace scfree::detail
