#pragma once

#include "device/mapped_memory.hpp"

namespace scfree::detail {

class Device;

/// Finds out, with a real kernel, which buffers the driver does not copy. The verdict is kept.
/// Throws `cl::Error`.
InPlace run_in_place_test(const Device& device);

}  // namespace scfree::detail
