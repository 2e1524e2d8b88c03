// Where a loop's reduction objects and tables live.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "codegen/parameters.hpp"
#include "device/discovery.hpp"

namespace scfree::detail {

/// The start of a set of totals; cl_kernels/common/workspace.cl has the same layout.
struct WorkspaceHeader {
  static constexpr std::uint32_t lock_timed_out = 0xffffffff;

  std::uint32_t fault;
  std::uint32_t has_large_sums;
  std::int64_t key;
  std::array<std::uint32_t, 60> locks;
};

/// One block of memory with a header and then the totals of every reduction object. Each CPU slot
/// and each device has such a block.
struct TotalsLayout {
  explicit TotalsLayout(std::span<const Parameter> parameters);

  /// A device without f64 sums floats in pairs of floats, which have no more range than one. So it
  /// has a second block, for the values that are so large that a sum of them could overflow.
  Index device_bytes(const Capabilities& device) const {
    return sums_floats && !device.f64 ? 2 * bytes : bytes;
  }

  bool sums_floats = false;
  std::vector<Index> offsets;  ///< By parameter; set for reductions.
  Index bytes = sizeof(WorkspaceHeader);
};

/// Where a work-group keeps a parameter. The values are the SCFREE_IN_ constants.
enum class Place { registers = 1, local, global, fixed_point };

/// The totals' worth of local memory that a reduction takes in `place`.
Index local_totals(const Parameter& reduction, Place place);

/// Places reductions and tables in `local_bytes` of local memory, by their accesses a byte, and
/// short rows in registers. The result is by parameter.
std::vector<Place> place_parameters(std::span<const Parameter> parameters, Index local_bytes);

}  // namespace scfree::detail
