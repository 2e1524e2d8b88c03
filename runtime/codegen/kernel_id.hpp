// A kernel is identified by its content, never by an address: linkers fold equal functions, and a
// module that is loaded may take the place of one that was closed.
#pragma once

#include <span>
#include <string>

#include "base/hash.hpp"
#include "codegen/parameters.hpp"

namespace scfree::detail {

/// Of a function's text, of what it may name, and of its `real`. Ranks agree on this.
Hash hash_function(const Source& source, DeviceType real);

/// Of that, and of what its arguments and its `block` shape, if any, give to its code. A pattern
/// adds what its skeleton depends on.
Hash hash_kernel(const Source& source, DeviceType real, std::span<const Parameter> parameters,
                 const BlockShape* block = nullptr);

/// What a kernel and its measured speeds are kept under.
std::string kernel_id(const Hash& hash);

}  // namespace scfree::detail
