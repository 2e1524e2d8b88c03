// What the patterns that take block functions share.
#pragma once

#include <optional>
#include <string>

#include "codegen/kernel_writer.hpp"

namespace scfree::detail {

/// Throws `InputError` for a size that makes no sense.
void check_shape(const Source& source, const BlockShape& shape);
/// In its smallest group.
Index least_scratch_bytes(const BlockShape& shape);

/// How a block function runs on one device.
struct BlockFit {
  /// `usual_size` is for a function that takes any group.
  BlockFit(const BlockShape& shape, const GroupLimits& limits, int usual_size);

  int group_size;
  Index scratch_bytes;
};

/// Finishes a kernel around a block function, which the skeleton calls as `SCFREE_CALL(begin,
/// size)`.
KernelPlan finish_block(KernelWriter& writer, const Source& source, const BlockShape& shape,
                        const GroupLimits& limits, KernelWriter::Parts parts);

}  // namespace scfree::detail
