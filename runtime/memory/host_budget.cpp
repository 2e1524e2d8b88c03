#include "memory/host_budget.hpp"

#include <algorithm>
#include <string>

#include "base/memory_limits.hpp"
#include "base/ranges.hpp"
#include "base/system_files.hpp"

namespace scfree::detail {
namespace {

namespace fs = std::filesystem;

constexpr Index kibibyte = 1024;

/// An unlimited group says "max" in version 2, and a huge number in version 1.
Index free_in_cgroup(const fs::path& group) {
  Index limit = unlimited;
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (Index value = 0; open_plain(group / name) >> value) limit = std::min(limit, value);
  }
  const fs::path statistics = group / "memory.stat";
  return limit -
         read_field(statistics, "anon").value_or(read_field(statistics, "total_rss").value_or(0));
}

}  // namespace

Index free_memory(const fs::path& root) {
  const std::optional<Index> available = read_field(root / "proc/meminfo", "MemAvailable:");
  Index free = available ? *available * kibibyte : unlimited;
  for (const fs::path& group : cgroup_folders("memory", root))
    free = std::min(free, free_in_cgroup(group));
  return free;
}

HostBudget::Reservation HostBudget::try_take(Index bytes) {
  // Asking the system takes longer than a small job does.
  constexpr Index always_fitting = Index{4} << 20;
  if (!capacity_ && taken_ + bytes > always_fitting)
    capacity_ = std::min(free_memory() / ranks_on_node_, free_under_limits()) / 2;
  if (bytes > 0 && capacity_ && taken_ + bytes > *capacity_) return nullptr;
  taken_ += bytes;
  return {this, [bytes](HostBudget* budget) { budget->taken_ -= bytes; }};
}

}  // namespace scfree::detail
