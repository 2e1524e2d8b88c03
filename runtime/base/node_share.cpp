#include "base/node_share.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>

#include "base/hash.hpp"
#include "base/processor.hpp"

namespace scfree::detail {
namespace {

/// Equal for the hardware threads of one core.
std::string core_of(int processor) {
  std::string siblings;
  std::ifstream(
      fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", processor)) >>
      siblings;
  return siblings.empty() ? std::to_string(processor) : siblings;
}

}  // namespace

int Share::of(int things) const { return std::max(1, (things + count - 1 - index) / count); }

bool Share::uses(int position, int devices) const {
  return devices >= count ? position % count == index : position == index % devices;
}

int Share::users(int devices) const { return Share{index % devices, devices}.of(count); }

int NodeShare::cores() const {
  const int in_mask = processors.of(static_cast<int>(std::ssize(allowed_processors())));
  // The ranks of a job share its quota, wherever each is bound. It is rounded down, since a thread
  // that it throttles holds up the whole loop.
  const std::optional<double> quota = cgroup_quota();
  return quota ? std::min(in_mask, node.of(static_cast<int>(*quota))) : in_mask;
}

RankLocation locate_rank(int node) {
  RankLocation location{.node = node, .processors = {}};
  const std::vector<int> allowed = allowed_processors();
  for (const int processor : allowed) location.processors.set(processor);
  location.bound_to_one_core = std::ssize(allowed) < sysconf(_SC_NPROCESSORS_ONLN) &&
                               std::ranges::all_of(allowed, [&](int processor) {
                                 return core_of(processor) == core_of(allowed.front());
                               });

  std::string visible;
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                           "ZE_AFFINITY_MASK", "SLURM_STEP_GPUS"}) {
    if (const char* value = std::getenv(name)) visible += fmt::format("{}={};", name, value);
  }
  location.visible_gpus = Hash(visible).value();
  return location;
}

NodeShare share_of(std::span<const RankLocation> locations, int rank) {
  const RankLocation& own = locations[rank];
  const auto among = [&](const auto& shares) {
    const auto counts = [&](const RankLocation& other) {
      return other.node == own.node && shares(other);
    };
    return Share{static_cast<int>(std::ranges::count_if(locations.first(rank), counts)),
                 static_cast<int>(std::ranges::count_if(locations, counts))};
  };
  return {
      among([](const RankLocation& /*other*/) { return true; }),
      among([&](const RankLocation& other) { return (other.processors & own.processors).any(); }),
      among([&](const RankLocation& other) { return other.visible_gpus == own.visible_gpus; }),
      own.bound_to_one_core};
}

}  // namespace scfree::detail
