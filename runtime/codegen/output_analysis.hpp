#pragma once

#include <span>

#include "codegen/parameters.hpp"

namespace scfree::detail {

/// Whether the parameter at `position` is an `Out` that must be set to zeros before the function
/// runs. That is spared where a `block` function promises, or an element function's text shows,
/// that it writes every column before it could read one or return.
bool needs_zeros(const Source& source, std::span<const Parameter> parameters, std::size_t position,
                 const BlockShape* block);

}  // namespace scfree::detail
