// What this process may use of the CPU.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace scfree::detail {

/// The hardware threads in the affinity mask.
std::vector<int> allowed_processors();

/// The tightest CPU quota, in cores, of this process's cgroup and those above it, in version 1
/// or 2. `root` holds `proc` and `sys`.
std::optional<double> cgroup_quota(const std::filesystem::path& root = "/");

std::string processor_name();

/// The size of a core's second cache, if the system knows it.
std::optional<long> second_cache_bytes();

/// The width of the widest registers that lanes can use, up to `limit` bytes.
std::size_t widest_registers(std::size_t limit);

}  // namespace scfree::detail
