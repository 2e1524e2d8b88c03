#include "device/pocl.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <thread>

#include "base/hash.hpp"
#include "base/memory_limits.hpp"
#include "device/kept_variable.hpp"

namespace scfree::detail::pocl {
namespace {

std::filesystem::path cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"POCL_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/pocl"}, {"HOME", "/.cache/pocl"}}) {
    const char* const folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return std::string(folder) + below;
  }
  return "/tmp/pocl";
}

/// Each has a stack and buffers, and the C library sets addresses aside for its heap.
void check_memory_for_threads() {
  constexpr Index threads_bytes = Index{32} << 20;
  constexpr Index heaps_addresses = Index{64} << 20;
  const char* const chosen = std::getenv("POCL_MAX_PTHREAD_COUNT");
  const Index threads = chosen != nullptr ? static_cast<int>(std::strtol(chosen, nullptr, 10))
                                          : static_cast<int>(std::thread::hardware_concurrency());
  require_memory(fmt::format("PoCL, with {} threads,", threads), threads * threads_bytes,
                 threads * heaps_addresses);
}

}  // namespace

void start(const cl::Platform& platform) {
  static bool has_started = false;
  if (has_started) return;
  check_memory_for_threads();
  const KeptVariable plugins("HWLOC_PLUGINS_PATH");
  cl_uint devices = 0;
  clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &devices);
  has_started = true;
}

void check_disk_room() {
  constexpr std::uintmax_t min_bytes = 4 << 20;
  const std::filesystem::path folder = cache_folder();
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(folder, unknown);
  // A file system that does not count its blocks has a capacity of 0.
  if (unknown || space.capacity == 0) return;
  if ((geteuid() == 0 ? space.free : space.available) >= min_bytes) return;
  throw DeviceError(
      fmt::format("PoCL cannot build programs in {}: the disk is full; set POCL_CACHE_DIR to a "
                  "folder with room",
                  folder.string()));
}

void check_memory_for_binary() { require_memory("caching a kernel of PoCL's", Index{288} << 20); }

/// Each program has one byte of an empty file.
ProgramLock::ProgramLock(std::string_view key, Mode mode)
    : descriptor_(
          open((cache_folder() / "scfree.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)),
      byte_(static_cast<long>(Hash(key).value() % (1U << 30))) {
  set(mode == Mode::shared ? F_RDLCK : F_WRLCK);
}

/// Closing would not release the lock while a forked child has the file open.
ProgramLock::~ProgramLock() {
  set(F_UNLCK);
  if (descriptor_ >= 0) close(descriptor_);
}

void ProgramLock::set(short type) const {
  struct flock lock {};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = byte_;
  lock.l_len = 1;
  while (fcntl(descriptor_, F_OFD_SETLKW, &lock) != 0 && errno == EINTR) {
  }
}

}  // namespace scfree::detail::pocl
