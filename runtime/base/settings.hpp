#pragma once

#include <cmath>
#include <filesystem>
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
  /// Whether the scheduler divides the work before it begins.
  bool splits_once() const {
    return scheduler == Scheduler::static_even || scheduler == Scheduler::static_profiled;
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
  std::optional<int> groups;
  std::vector<Feature> disabled;
  std::filesystem::path cache_folder;
  std::optional<Index> host_memory;
  bool reproducible;
  double checkpoint_seconds;
  NodeShare node;
};

}  // namespace scfree::detail
