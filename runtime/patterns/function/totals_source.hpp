#pragma once

#include <string>

#include "device/discovery.hpp"
#include "patterns/function/layout.hpp"

namespace scfree::detail {

/// The OpenCL type in which a device accumulates the reduction `object`.
std::string total_type(const Parameter& object, const Capabilities& device);

/// The vocabulary's `exp` and `log`, in reproducible mode.
std::string elementary_source(const Capabilities& device);

/// The OpenCL C of one reduction object: operation.cl, atomic_combine.cl and totals.cl, with their
/// definitions, or exact_totals.cl. Its names end in the parameter's.
std::string totals_source(const Parameter& object, std::size_t position, Place place,
                          Index workspace_offset, const Capabilities& device);

}  // namespace scfree::detail
