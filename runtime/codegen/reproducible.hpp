// What cannot give the same bits on every worker.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "codegen/kernel.hpp"

namespace scfree::detail {

/// Each says why not, if it cannot. `block` is null for an element function.
std::optional<std::string> why_irreproducible(const Source& source,
                                              std::span<const Parameter> parameters,
                                              const BlockShape* block = nullptr);
std::optional<std::string> why_irreproducible(const Kernel& kernel, const Capabilities& device);
/// Of the calling thread's arithmetic, which the threads that it starts inherit.
std::optional<std::string> why_host_is_irreproducible();

/// Whether `device` must give every element the CPU's bits, in any mode, as long as no float is
/// denormal.
bool has_exact_arithmetic(const Kernel& kernel, const Capabilities& device);

}  // namespace scfree::detail
