#include "engine/shared_pool.hpp"

#include <algorithm>
#include <cmath>

namespace scfree::detail {

void prepare_shared_rows(const DevicePool& devices, std::span<const ReadyDevice> working,
                         std::span<const ArrayUse> uses) {
  for (const ArrayUse& use : uses) {
    const Range rows = use.array->all_rows();
    if (travels_whole(use)) use.array->fetch(rows);
    for (const auto& device : devices.all()) {
      if (std::ranges::count(working, device.get(), &ReadyDevice::device) > 0) continue;
      if (Mirror* mirror = use.array->find_mirror(device->memory)) mirror->write_back(rows);
    }
  }
}

std::vector<Residency> plan_residency(std::list<DeviceWorker>& workers, const Stage& stage,
                                      double cpu_rate) {
  const auto rate_of = [](DeviceWorker& worker) {
    return worker.ready().speed->rate(static_cast<int>(worker.mailboxes().size()));
  };
  std::vector<Residency> residency;
  RangeSet taken;
  RangeSet contested;
  double total_rate = cpu_rate;
  for (DeviceWorker& worker : workers) {
    const RangeSet& newer = residency.emplace_back(Residency{{}, worker.newer()}).bound;
    contested.add(taken.within(newer));
    taken.add(newer);
    total_rate += rate_of(worker);
  }
  for (auto held = residency.begin(); DeviceWorker & worker : workers) {
    const auto rows = static_cast<double>(held->bound.size());
    const bool is_overburdened =
        rate_of(worker) > 0 &&
        rows / rate_of(worker) >
            static_cast<double>(stage.tasks.size()) / total_rate + rows / worker.staging_rate();
    const RangeSet released = stage.grain > 1 || is_overburdened ? held->bound : contested;
    worker.write_back(released);
    held->bound.remove(released);
    (held++)->resident = worker.resident();
  }
  return residency;
}

int cores_for_staging(const std::list<DeviceWorker>& workers) {
  double cores = 0;
  for (const DeviceWorker& worker : workers) {
    const ReadyDevice& ready = worker.ready();
    if (!worker.streams() || ready.device->capabilities().is_cpu()) continue;
    const double at_first = worker.resident().empty() ? 1 : 0;
    cores += ready.speed->copying_share.value_or(at_first) * ready.device->memory.staging_threads();
  }
  return static_cast<int>(std::lround(cores));
}

void drop_outdated_copies(std::span<const ArrayUse> uses) {
  for (const ArrayUse& use : uses) {
    if (use.mapping == Mapping::segments && use.access() == Access::update)
      use.array->drop_outdated_copies();
  }
}

}  // namespace scfree::detail
