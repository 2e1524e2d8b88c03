// Where a loop's reduction objects and tables live.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "codegen/parameters.hpp"
#include "device/capabilities.hpp"

namespace scfree::detail {

/// The start of a set of totals; cl_kernels/common/workspace.cl has the same layout.
struct WorkspaceHeader {
  static constexpr std::uint32_t lock_timed_out = 0xffffffff;

  std::uint32_t fault;
  std::uint32_t has_large_sums;
  std::int64_t key;
  std::array<std::uint32_t, 60> locks;
};

/// How a device combines totals atomically. The values are the SCFREE_BY_ constants.
enum class AtomicMethod { carry = 1, float_pair, f64_add, swap, lock };

/// Exact sums are added word by word, with carries.
AtomicMethod atomic_method(const Parameter& reduction, const Capabilities& device);

/// One block of memory with a header and then the totals of every reduction object. Each CPU slot
/// and each device has such a block.
struct TotalsLayout {
  explicit TotalsLayout(std::span<const Parameter> all);

  /// A device without f64 sums floats in pairs of floats, which have no more range than one. So it
  /// has a second block, for the values that are so large that a sum of them could overflow.
  bool has_large_sums(const Capabilities& device) const { return sums_floats && !device.f64; }
  /// The bytes of the totals that are combined under a lock, of the parameters before `position`.
  Index locked_bytes(const Capabilities& device, std::size_t position) const;
  Index locked_bytes(const Capabilities& device) const {
    return locked_bytes(device, parameters.size());
  }
  /// If no lock works between the device's groups, each has a block of its own with those totals,
  /// after the others. Returns how many groups can then run, and else 0.
  int group_blocks(const Capabilities& device) const;
  /// Where the first group has the totals at `position`, if groups have their own.
  std::optional<Index> group_offset(const Capabilities& device, std::size_t position) const;
  Index shared_bytes(const Capabilities& device) const {
    return has_large_sums(device) ? 2 * bytes : bytes;
  }
  Index device_bytes(const Capabilities& device) const {
    return shared_bytes(device) + group_blocks(device) * locked_bytes(device);
  }

  std::span<const Parameter> parameters;
  bool sums_floats = false;
  std::vector<Index> offsets;  ///< By parameter; set for reductions.
  Index bytes = sizeof(WorkspaceHeader);
};

/// Where a work-group keeps a parameter. The values are the SCFREE_IN_ constants.
enum class Place { registers = 1, local, global, fixed_point };

/// Totals in registers pass through local memory when the group retires. Where no warp combines
/// them first, that has this many replicas, so that few items meet at each.
inline int register_replicas(const Capabilities& device) {
  return device.ptx || device.is_cpu() ? 1 : 16;
}

/// The totals' worth of local memory that a reduction takes in `place`.
Index local_totals(const Parameter& reduction, Place place, int replicas);

/// Places reductions and tables in `local_bytes` of local memory, by their accesses a byte, and
/// short rows in registers. The result is by parameter.
std::vector<Place> place_parameters(std::span<const Parameter> parameters, int replicas,
                                    Index local_bytes);

}  // namespace scfree::detail
