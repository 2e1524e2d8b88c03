// How the ranks on one node divide its cores and devices.
#pragma once

#include <bitset>
#include <cstddef>
#include <span>

namespace scfree::detail {

/// What a rank tells the others of where it runs.
struct RankLocation {
  int node = 0;
  std::bitset<8192> processors;  ///< Its affinity mask.
  std::size_t visible_gpus = 0;  ///< A digest of the variables that hide GPUs from it.
  bool bound_to_one_core = false;
};

/// One of `count` ranks that have something in common.
struct Share {
  int index = 0;
  int count = 1;

  /// Its number of `things`, and at least one.
  int of(int things) const;
  /// Whether it uses the device at `position` among `devices`. With fewer devices than ranks,
  /// several use each.
  bool uses(int position, int devices) const;
  /// How many ranks use each device that it does.
  int users(int devices) const;
};

struct NodeShare {
  Share node;        ///< Among the ranks of the node,
  Share processors;  ///< those of them that may run on its processors,
  Share gpus;        ///< and those that see the same GPUs.
  bool bound_to_one_core = false;

  /// The cores that are its own, within the affinity mask and the cgroup's quota.
  int cores() const;
};

/// Describes the calling thread, on the node with the given number.
RankLocation locate_rank(int node);

NodeShare share_of(std::span<const RankLocation> locations, int rank);

}  // namespace scfree::detail
