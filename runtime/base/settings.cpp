#include "base/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>

#include <scfree/error.hpp>

#include "base/processor.hpp"

namespace scfree::detail {
namespace {

/// An empty variable counts as unset.
const char* environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr && *value != '\0' ? value : nullptr;
}

std::string variable_of(std::string_view name) {
  std::string variable = "SCFREE_";
  for (const char c : name) variable += c == '-' ? '_' : static_cast<char>(c - 'a' + 'A');
  return variable;
}

[[noreturn]] void refuse_variable(std::string_view name, std::string_view reason) {
  throw InputError(fmt::format("in the environment variable {}: {}", variable_of(name), reason));
}

/// The option `name`, or else its environment variable.
template <class T>
std::optional<T> given(const Options& options, std::optional<T> Options::*option,
                       std::string_view name) {
  if (options.*option) return options.*option;
  const char* value = environment(variable_of(name));
  if (value == nullptr) return std::nullopt;
  Options parsed;
  try {
    parsed.set(name, value);
  } catch (const InputError& error) {
    refuse_variable(name, error.what());
  }
  return parsed.*option;
}

/// Like `given`, for a number from `least` to `most`.
template <class T>
std::optional<T> bounded(const Options& options, std::optional<T> Options::*option,
                         std::string_view name, Index least, Index most) {
  const std::optional<T> value = given(options, option, name);
  if (!value || (*value >= least && *value <= most)) return value;
  std::string field(name);
  std::ranges::replace(field, '-', '_');
  const std::string reason =
      fmt::format("`{}` must be from {} to {}, not {}", field, least, most, *value);
  if (options.*option) throw InputError(reason);
  refuse_variable(name, reason);
}

std::filesystem::path default_cache_folder() {
  // This variable means something when it is empty: no cache.
  if (const char* chosen = std::getenv("SCFREE_CACHE_DIR")) return chosen;
  if (const char* cache = environment("XDG_CACHE_HOME"))
    return std::filesystem::path(cache) / "scfree";
  if (const char* home = environment("HOME")) return std::filesystem::path(home) / ".cache/scfree";
  return {};
}

constexpr int max_threads = 4096;
constexpr int max_groups = 1 << 16;
constexpr Index min_device_memory = 1 << 10;
constexpr Index largest_size = Index{1} << 56;

}  // namespace

Settings::Settings(const Options& options, const NodeShare& share)
    : path(given(options, &Options::device, "device").value_or(Path::automatic)),
      cpu_threads(bounded(options, &Options::cpu_threads, "cpu-threads", 0, max_threads)),
      opencl_devices(
          given(options, &Options::opencl_device, "opencl-device").value_or(std::vector<int>{})),
      scheduler(given(options, &Options::scheduler, "scheduler").value_or(Scheduler::adaptive)),
      chunk(bounded(options, &Options::chunk, "chunk", 1, largest_size)),
      transport(given(options, &Options::transport, "transport").value_or(Transport::automatic)),
      device_memory(bounded(options, &Options::device_memory, "device-memory", min_device_memory,
                            largest_size)),
      group_size(bounded(options, &Options::group_size, "group-size", 1, max_threads)),
      groups(bounded(options, &Options::groups, "groups", 1, max_groups)),
      disabled(given(options, &Options::disable, "disable").value_or(std::vector<Feature>{})),
      cache_folder(options.cache_dir.value_or(default_cache_folder())),
      host_memory(bounded(options, &Options::host_memory, "host-memory", 0, largest_size)),
      reproducible(given(options, &Options::reproducible, "reproducible").value_or(false)),
      checkpoint_seconds(
          given(options, &Options::checkpoint_seconds, "checkpoint-seconds").value_or(30)),
      node(share),
      cores(share.cores()) {
  if (!(checkpoint_seconds >= 0))
    throw InputError(
        fmt::format("`checkpoint_seconds` must be at least 0, not {}", checkpoint_seconds));
  if (path == Path::cpu && cpu_threads == 0) {
    throw InputError("`device=cpu` with `cpu_threads=0` leaves no worker");
  }
}

bool Settings::allows(Feature feature) const {
  return std::ranges::find(disabled, feature) == disabled.end();
}

std::size_t Settings::register_bytes() const {
  return widest_registers(!allows(Feature::avx2) ? 16 : !allows(Feature::avx512) ? 32 : 64);
}

}  // namespace scfree::detail
