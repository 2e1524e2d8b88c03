#include "memory/host_budget.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <string>

#include "device/system_files.hpp"
#include "schedule/worker.hpp"

namespace scfree::detail {
namespace {

namespace fs = std::filesystem;

constexpr Index kibibyte = 1024;

/// The number after the word `key` in a file.
std::optional<Index> field(const fs::path& path, std::string_view key) {
  std::ifstream file = open_plain(path);
  for (std::string word; file >> word;) {
    if (Index value = 0; word == key && file >> value) return value;
  }
  return std::nullopt;
}

/// An unlimited group says "max" in version 2, and a huge number in version 1.
Index free_in_cgroup(const fs::path& group) {
  Index limit = unlimited;
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (Index value = 0; open_plain(group / name) >> value) limit = std::min(limit, value);
  }
  const fs::path statistics = group / "memory.stat";
  return limit - field(statistics, "anon").value_or(field(statistics, "total_rss").value_or(0));
}

}  // namespace

Index free_under_limits() {
  Index free = unlimited;
  for (const auto& [resource, usage] :
       {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= rlim_t{unlimited}) continue;
    const Index used = field("/proc/self/status", usage).value_or(0) * kibibyte;
    free = std::min(free, static_cast<Index>(limit.rlim_cur) - used);
  }
  return free;
}

Index free_memory(const fs::path& root) {
  const std::optional<Index> available = field(root / "proc/meminfo", "MemAvailable:");
  Index free = available ? *available * kibibyte : unlimited;
  for (const fs::path& group : cgroup_folders("memory", root))
    free = std::min(free, free_in_cgroup(group));
  return free;
}

HostBudget::Lease HostBudget::try_take(Index bytes) {
  // Asking the system takes longer than a small job does.
  constexpr Index always_fitting = Index{4} << 20;
  if (!capacity_ && taken_ + bytes > always_fitting)
    capacity_ = std::min(free_memory() / ranks_on_node_, free_under_limits()) / 2;
  if (bytes > 0 && capacity_ && taken_ + bytes > *capacity_) return nullptr;
  taken_ += bytes;
  return {this, [bytes](HostBudget* budget) { budget->taken_ -= bytes; }};
}

}  // namespace scfree::detail
