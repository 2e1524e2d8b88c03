// What cannot give the same bits on every worker.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "codegen/parameters.hpp"
#include "device/discovery.hpp"

namespace scfree::detail {

/// Each says why not, if it cannot. `block` is null for an element function.
std::optional<std::string> why_irreproducible(const Source& source,
                                              std::span<const Parameter> parameters,
                                              const BlockShape* block = nullptr);
std::optional<std::string> why_irreproducible(const Capabilities& device);
/// Of the calling thread's arithmetic, which the threads that it starts inherit.
std::optional<std::string> why_host_is_irreproducible();

}  // namespace scfree::detail
