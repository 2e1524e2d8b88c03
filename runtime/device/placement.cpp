#include "device/placement.hpp"

#include <hwloc.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/process.hpp"

namespace scfree::detail {
namespace {

using Hardware = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using ProcessorSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

/// The part of the machine that the calling thread may run on, or null.
Hardware load_allowed_topology() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) return {nullptr, hwloc_topology_destroy};
  Hardware topology(raw, hwloc_topology_destroy);
  const ProcessorSet allowed(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  // Without this flag hwloc visits every processor, also those outside the mask.
  hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(raw) != 0 ||
      hwloc_get_cpubind(raw, allowed.get(), HWLOC_CPUBIND_THREAD) != 0 ||
      hwloc_topology_restrict(raw, allowed.get(), HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) != 0) {
    topology.reset();
  }
  return topology;
}

std::vector<ProcessorSet> divide(const Hardware& topology, std::size_t count) {
  hwloc_obj_t root = hwloc_get_root_obj(topology.get());
  std::vector<hwloc_cpuset_t> raw_parts(count);
  hwloc_distrib(topology.get(), &root, 1, raw_parts.data(), static_cast<unsigned>(count), INT_MAX,
                0);
  std::vector<ProcessorSet> parts;
  parts.reserve(count);
  for (hwloc_cpuset_t part : raw_parts) parts.emplace_back(part, hwloc_bitmap_free);
  return parts;
}

}  // namespace

void place_threads(std::span<const std::thread::native_handle_type> threads, int master_processor,
                   Share share) {
  // A fork may have caught hwloc with its lock held.
  static const Process hwloc_owner;
  if (!hwloc_owner.is_current()) return;
  const Hardware topology = load_allowed_topology();
  if (!topology) return;
  const ProcessorSet own = std::move(divide(topology, share.count)[share.index]);
  if (std::ssize(threads) >= hwloc_bitmap_weight(own.get()) ||
      hwloc_topology_restrict(topology.get(), own.get(), HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) != 0) {
    return;
  }

  std::vector<ProcessorSet> parts = divide(topology, threads.size() + 1);
  const auto masters = std::ranges::find_if(parts, [&](const ProcessorSet& part) {
    return hwloc_bitmap_isset(part.get(), static_cast<unsigned>(master_processor)) != 0;
  });
  parts.erase(masters == parts.end() ? parts.begin() : masters);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    hwloc_set_thread_cpubind(topology.get(), threads[i], parts[i].get(), 0);
  }
}

}  // namespace scfree::detail
