#include "patterns/batch/batch_pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/clock.hpp"
#include "engine/verifier.hpp"
#include "schedule/cost_model.hpp"
#include "schedule/policies/adaptive.hpp"

namespace scfree::detail {
namespace {

/// One is computed, while others are packed, on the bus, and unpacked.
constexpr Index batches_under_way = 4;
/// How many seconds a device queue's rates remember.
constexpr double queue_rate_memory = 20e-3;

}  // namespace

BatchPipeline::Batch::Batch(BatchPipeline& pipeline)
    : inputs(pipeline.device_->memory, pipeline.device_->copy_queue(), Direction::to_device),
      outputs(pipeline.device_->memory, pipeline.return_queue_, Direction::to_host) {}

/// The batches take at most half of a device's memory, and the cache a quarter.
BatchPipeline::BatchPipeline(Context& context, DeviceContext& device, SubmitQueue& submit_queue,
                             const BatchOptions& options)
    : context_(&context),
      device_(&device),
      submit_queue_(&submit_queue),
      batch_size_(options.batch_size),
      batch_bytes_(std::min(options.buffer_bytes, device.memory.largest_buffer() / 2) /
                   batches_under_way),
      return_queue_(device.make_queue()),
      cache_(std::min(options.cache_bytes, device.memory.largest_buffer() / 4)) {
  for (Index i = 0; i < batches_under_way; ++i) spare_.emplace_back(*this);
}

BatchPipeline::~BatchPipeline() {
  stop_stage();
  device_->memory.settle();
  device_->memory.release(cache_buffer_, cache_.capacity());
}

Index BatchPipeline::capacity(const DeviceQueue& target) const {
  const Index bytes = std::max<Index>(1, target.kind->input_bytes() + target.kind->output_bytes());
  const Index most = std::clamp<Index>(batch_bytes_ / bytes, 1, batch_size_);
  // A few more than a multiple of this would keep most of the device waiting for them.
  const Index round = device_->capabilities().compute_units * target.ready.kernel->full_task;
  return most > round ? round_down(most, round) : most;
}

bool BatchPipeline::wants(const DeviceQueue& target, Index tasks) const {
  const auto coming = [](const Batch& batch) { return batch.phase < Phase::computing; };
  return tasks > 0 && !spare_.empty() && !draining_ &&
         (tasks >= capacity(target) || std::ranges::none_of(under_way_, coming));
}

std::optional<std::string> BatchPipeline::unsupported_reason(const Task& task) const {
  Index bytes = 0;
  for (auto table = task.tables.begin(); table != task.tables.end(); ++table) {
    if (std::find(task.tables.begin(), table, *table) == table)
      bytes += TableCache::footprint(std::ssize((*table)->bytes));
  }
  if (bytes <= cache_.capacity()) return std::nullopt;
  return fmt::format(
      "a task's tables take {} bytes, and the cache holds {}; raise `cache_bytes` or "
      "`device_memory`",
      bytes, cache_.capacity());
}

Index BatchPipeline::load(DeviceQueue& target, Index count) {
  Batch& batch = spare_.front();
  batch.target = &target;
  batch.number = loaded_;
  translate_errors(*device_,
                   [&] { fill(batch, *target.queue, std::min(count, capacity(target))); });
  if (batch.tasks.empty()) return 0;

  batch.tables = std::exchange(unsent_, {});
  batch.phase = Phase::packing;
  batch.handed_out = batch.handled = 0;
  target.in_hand += batch.size();
  target.claimed += batch.size();
  ++loaded_;
  under_way_.splice(under_way_.end(), spare_, spare_.begin());
  if (device_->copy_overlap())
    batch.upload =
        device_->memory.start(Direction::to_device, std::exchange(batch.tables.uploads, {}));
  return batch.size();
}

/// Pinning is slow, so buffers grow in a few large steps. Freeing one waits for a running kernel.
bool BatchPipeline::make_room(Batch& batch, Index count) {
  const Kind& kind = *batch.target->kind;
  const Index roomy = std::min(capacity(*batch.target), 16 * count);
  for (const auto& [buffer, bytes] :
       {std::pair{&batch.inputs, kind.input_bytes()}, {&batch.outputs, kind.output_bytes()}}) {
    if (!buffer->is_ready()) return false;
    if (buffer->bytes() >= count * bytes) continue;
    draining_ = master_ && buffer->bytes() > 0;
    if (draining_) return false;
    buffer->resize(roomy * bytes);
  }
  return batch.inputs.is_ready() && batch.outputs.is_ready();
}

void BatchPipeline::fill(Batch& batch, TaskQueue& queue, Index count) {
  const Kind& kind = *batch.target->kind;
  if (!make_room(batch, count)) return;
  if (!kind.table_row_bytes().empty() && cache_buffer_() == nullptr)
    cache_buffer_ = device_->memory.allocate(cache_.capacity());

  if (under_way_.empty() && !place_tables(batch, queue.next())) {
    // The task's own tables stand in each other's way.
    cache_.clear();
    unsent_ = {};
  }
  while (batch.size() < count && place_tables(batch, queue.next()))
    batch.tasks.push_back(queue.take());
}

bool BatchPipeline::place_tables(Batch& batch, const Task& task) {
  const Kind& kind = *batch.target->kind;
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

bool BatchPipeline::wants_host() const {
  return std::ranges::any_of(under_way_, [](const Batch& batch) {
    return (batch.phase == Phase::packing || batch.phase == Phase::unpacking) &&
           batch.handed_out < batch.size();
  });
}

bool BatchPipeline::advance(HostWorkers& host, bool master_spins, double time) {
  bool progressed = false;
  translate_errors(*device_, [&] {
    for (Batch& batch : under_way_) progressed |= advance(batch, host, master_spins, time);
  });
  while (!under_way_.empty() && under_way_.front().phase == Phase::unpacking &&
         under_way_.front().handled == under_way_.front().size()) {
    Batch& batch = under_way_.front();
    ++batch.target->batches;
    batch.tasks.clear();
    batch.tables = {};
    // In front, so that more buffers are pinned only while these are all in use.
    spare_.splice(spare_.begin(), under_way_, under_way_.begin());
    progressed = true;
  }
  return progressed;
}

bool BatchPipeline::advance(Batch& batch, HostWorkers& host, bool master_spins, double time) {
  if (!device_->is_usable() && needs_device(batch)) {
    salvage(batch, time);
    return true;
  }
  const auto buffers_arrived = [&] {
    return batch.inputs.has_arrived() && batch.outputs.has_arrived();
  };
  switch (batch.phase) {
    case Phase::packing:
      if (batch.handled < batch.size()) return hand_out(batch, host);
      hand_over_buffers(batch, Direction::to_device);
      batch.phase = Phase::leaving;
      return true;
    case Phase::leaving:
      if (!buffers_arrived() || !device_->memory.landed(batch.upload)) return false;
      batch.upload = nullptr;
      batch.phase = Phase::landed;
      return true;
    case Phase::landed:
      // In order, since a batch may use tables that an earlier one brings.
      if (batch.number != computed_) return false;
      begin_stage(batch, master_spins);
      batch.phase = Phase::computing;
      time = now();
      [[fallthrough]];
    case Phase::computing: {
      const bool progressed = master_->poll(time);
      if (!master_->done()) return progressed;
      end_stage(batch, time);
      batch.phase = Phase::returning;
      return true;
    }
    case Phase::returning:
      if (!buffers_arrived() || !is_right(batch)) return false;
      batch.phase = Phase::unpacking;
      batch.handed_out = batch.handled = 0;
      return true;
    case Phase::unpacking:
      break;
  }
  return hand_out(batch, host);
}

bool BatchPipeline::is_right(const Batch& batch) {
  CompiledKernel& built = *batch.target->ready.kernel;
  if (built.is_verified) return true;
  const Kind& kind = *batch.target->kind;
  const auto compare = [&] {
    constexpr Index most_tasks = 256;
    const double deadline = now() + 10e-3;
    Kind::Steps steps(kind);
    CrossCheck comparison;
    for (Index i = 0; i < batch.size() && now() < deadline;
         i += ceil_div(batch.size(), most_tasks)) {
      steps.compare(*batch.tasks[i], batch.inputs.contents() + i * kind.input_bytes(),
                    batch.outputs.host() + i * kind.output_bytes(),
                    device_->capabilities().denormals, comparison);
    }
    return comparison;
  };
  const Verifier verifier(*context_, *device_);
  return verifier.passes([&] { verifier.verify(kind.kernel(), built, compare); },
                         context_->settings.requires_devices());
}

bool BatchPipeline::needs_device(const Batch& batch) {
  return batch.phase == Phase::packing ? batch.handled == batch.size()
                                       : batch.phase != Phase::unpacking;
}

/// The tasks keep their inputs, since a preprocess runs only once. The batch has none to unpack.
void BatchPipeline::salvage(Batch& batch, double time) {
  stop_stage();
  DeviceQueue& target = *batch.target;
  if (batch.phase != Phase::returning) target.in_hand -= batch.size();
  const Index bytes = target.kind->input_bytes();
  const std::byte* input = batch.inputs.contents();
  for (TaskPointer& task : batch.tasks) {
    task->salvaged_input = std::make_unique<const std::vector<std::byte>>(input, input + bytes);
    input += bytes;
    target.queue->push(std::move(task), false, time);
  }
  batch.tasks.clear();
  batch.phase = Phase::unpacking;
  batch.handed_out = batch.handled = 0;
}

bool BatchPipeline::hand_out(Batch& batch, HostWorkers& host) {
  const bool packs = batch.phase == Phase::packing;
  DeviceQueue& target = *batch.target;
  RateMeter& meter = packs ? target.packing : target.unpacking;
  const Index even = ceil_div(batch.size(), host.size());
  const Index size =
      meter.rate() > 0
          ? std::clamp<Index>(to_elements(meter.rate() * HostWorkers::serving_seconds), 1, even)
          : even;
  const Index before = batch.handed_out;
  while (batch.handed_out < batch.size()) {
    const std::optional<int> slot = host.free_to_serve();
    if (!slot) break;
    const Range tasks{batch.handed_out, std::min(batch.handed_out + size, batch.size())};
    batch.handed_out = tasks.end;
    const auto done = [this, &batch, &meter, tasks, packs](double seconds) {
      meter.add(static_cast<double>(tasks.size()), seconds, queue_rate_memory);
      batch.handled += tasks.size();
      if (!packs) submit_queue_->count_finished(tasks.size());
    };
    host.post(
        *slot,
        {packs ? "preprocess" : "postprocess", tasks.size(), false, 0,
         [this, &batch, tasks, packs](auto& /*scratch*/) { handle(batch, tasks, packs); }, done});
  }
  return batch.handed_out > before;
}

void BatchPipeline::handle(Batch& batch, Range tasks, bool packs) const {
  const Kind& kind = *batch.target->kind;
  Kind::Steps steps(kind);
  for (Index i = tasks.begin; i < tasks.end && !submit_queue_->failed(); ++i) {
    if (packs) {
      steps.preprocess(*batch.tasks[i], batch.inputs.host() + i * kind.input_bytes());
    } else {
      steps.postprocess(*batch.tasks[i], batch.outputs.host() + i * kind.output_bytes());
      batch.tasks[i].reset();
    }
  }
}

void BatchPipeline::hand_over_buffers(Batch& batch, Direction side) {
  const Kind& kind = *batch.target->kind;
  batch.inputs.hand_to(side, batch.size() * kind.input_bytes());
  batch.outputs.hand_to(side, batch.size() * kind.output_bytes());
}

void BatchPipeline::begin_stage(Batch& batch, bool master_spins) {
  const DeviceQueue& target = *batch.target;
  // Without overlap, the cache is written only between launches.
  device_->memory.copy(Direction::to_device, std::exchange(batch.tables.uploads, {}));
  stage_ = {.tasks = {0, batch.size()}, .policy = std::make_unique<AdaptivePolicy>(1)};
  stage_.values.resize(batch_cache + 1);
  stage_.values[batch_inputs].pointer = batch.inputs.device();
  stage_.values[batch_outputs].pointer = batch.outputs.device();
  stage_.values[batch_cache].pointer = {cache_buffer_()};
  worker_.emplace(target.ready, target.kind->kernel(), nullptr, context_->profiler, master_spins)
      .begin(stage_);
  master_.emplace(stage_.tasks, *stage_.policy).add(*worker_, *target.ready.speed, device_->stats);
  stage_begun_ = now();
}

void BatchPipeline::stop_stage() {
  master_.reset();
  worker_.reset();
}

void BatchPipeline::end_stage(Batch& batch, double time) {
  worker_->try_end();
  stop_stage();
  draining_ = false;
  hand_over_buffers(batch, Direction::to_host);
  batch.target->computing.add(static_cast<double>(batch.size()), time - stage_begun_,
                              queue_rate_memory);
  batch.target->in_hand -= batch.size();
  context_->profiler.trace.add_step(batch.target->kind->kernel().source->name, stage_begun_,
                                    batch.size());
  cache_.release(computed_++);
}

}  // namespace scfree::detail
