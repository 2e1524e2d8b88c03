#pragma once

#include <cstddef>

#include "device/device.hpp"

namespace scfree::detail {

/// Host memory that a bus copies at full speed.
///
/// A driver holds up all copies while it pins. Memory that it allocates itself takes it almost a
/// millisecond a megabyte. So it gets pages that are already present, and huge ones if there are
/// enough, which take a seventh of that.
///
/// The host's side stays readable whatever becomes of the device.
MappedBuffer make_pinned_buffer(const Device& device, Index bytes);

}  // namespace scfree::detail
