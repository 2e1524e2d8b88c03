#pragma once

#include <cmath>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include <scfree/options.hpp>

#include "base/node_share.hpp"

namespace scfree::detail {

/// `Options` with the environment and the defaults filled in, and checked.
struct Settings {
  /// Throws `InputError`.
  explicit Settings(const Options& options, const NodeShare& share = {});

  bool allows(Feature feature) const;
  bool survives_faults() const { return std::isfinite(checkpoint_seconds); }
  /// Whether the user asked for devices, so that loops wait for them.
  bool requires_devices() const {
    return path != Path::cpu &&
           (path != Path::automatic || !opencl_devices.empty() || cpu_threads == 0);
  }
  /// The width of the registers that lanes run on.
  std::size_t register_bytes() const;

  Path path;
  std::optional<int> cpu_threads;
  std::vector<int> opencl_devices;
  Scheduler scheduler;
  std::optional<Index> chunk;
  Transport transport;
  std::optional<Index> device_memory;
  std::optional<int> group_size;
  int twin_group_items = 0;  ///< The largest group of a device's twin. It is no option.
  std::optional<int> groups;
  std::vector<Feature> disabled;
  std::filesystem::path cache_folder;
  std::optional<Index> host_memory;
  bool reproducible;
  double checkpoint_seconds;
  NodeShare node;
  int cores;  ///< Those of the node that are this rank's.
};

/// How `Options::set` spells each registered policy.
std::map<Scheduler, std::string_view>& policy_names();

}  // namespace scfree::detail
