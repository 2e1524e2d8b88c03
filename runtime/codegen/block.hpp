// What the patterns that take block functions share.
#pragma once

#include <optional>
#include <string>

#include "codegen/kernel_writer.hpp"

namespace scfree::detail {

/// Throws `InputError` for a size that makes no sense.
void check_shape(const Source& source, const BlockShape& shape);
/// The local memory that the function gets on `device`.
Index scratch_bytes(const BlockShape& shape, const Capabilities& device);

/// Finishes a kernel around a block function, which the skeleton calls as `SCFREE_CALL(begin,
/// size)`.
KernelPlan finish_block(KernelWriter& writer, const Source& source, const BlockShape& shape,
                        const Capabilities& device, KernelWriter::Parts parts);

}  // namespace scfree::detail
