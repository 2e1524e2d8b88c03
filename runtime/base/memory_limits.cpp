#include "base/memory_limits.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include <scfree/error.hpp>

#include "base/ranges.hpp"
#include "base/system_files.hpp"

namespace scfree::detail {
namespace {

/// `usage` names the line of /proc/self/status that counts against `resource`.
Index free_under(int resource, std::string_view usage) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= rlim_t{unlimited}) return unlimited;
  const Index used = read_field("/proc/self/status", usage).value_or(0) << 10;
  return static_cast<Index>(limit.rlim_cur) - used;
}

}  // namespace

Index free_under_limits(Index reserved) {
  return std::min(free_under(RLIMIT_AS, "VmSize:") - reserved, free_under(RLIMIT_DATA, "VmData:"));
}

void require_memory(std::string_view step, Index bytes, Index reserved) {
  if (free_under_limits(reserved) >= bytes) return;
  throw DeviceError(
      fmt::format("{} needs {} MiB, more than ulimit leaves; raise the limit, or use only the CPU",
                  step, (bytes + reserved) >> 20));
}

}  // namespace scfree::detail
