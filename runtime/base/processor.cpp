#include "base/processor.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/system_files.hpp"

namespace scfree::detail {
namespace {

namespace fs = std::filesystem;

/// An unlimited group says "max" in version 2, and -1 in version 1.
std::optional<double> quota_of(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(open_plain(group / "cpu.max") >> quota >> period)) {
    open_plain(group / "cpu.cfs_quota_us") >> quota;
    open_plain(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::vector<int> allowed_processors() {
  std::array<cpu_set_t, 8> mask{};  // One set holds only 1,024 processors.
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return {0};
  std::vector<int> allowed;
  for (int processor = 0; processor < int{sizeof mask * CHAR_BIT}; ++processor) {
    if (CPU_ISSET_S(processor, sizeof mask, mask.data())) allowed.push_back(processor);
  }
  return allowed;
}

std::optional<double> cgroup_quota(const fs::path& root) {
  std::optional<double> tightest;
  for (const fs::path& group : cgroup_folders("cpu", root)) {
    if (const auto quota = quota_of(group)) tightest = std::min(*quota, tightest.value_or(*quota));
  }
  return tightest;
}

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (!line.starts_with("model name") || colon == std::string::npos) continue;
    if (std::string name = line.substr(colon + 2); name != "unknown") return name;
  }
  return "CPU";
}

std::optional<long> second_cache_bytes() {
#if defined(_SC_LEVEL2_CACHE_SIZE)
  static const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (bytes > 0) return bytes;
#endif
  return std::nullopt;
}

std::size_t widest_registers([[maybe_unused]] std::size_t limit) {
#if defined(__x86_64__)
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw");
  if (avx512 && limit >= 64) return 64;
  if (avx2 && limit >= 32) return 32;
#endif
  return 16;
}

}  // namespace scfree::detail
