#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "codegen/layout.hpp"
#include "device/capabilities.hpp"

namespace scfree::detail {

using Definition = std::pair<std::string_view, std::string>;

/// `text`, with `definitions` in force only within it.
std::string with_definitions(std::initializer_list<Definition> definitions, std::string_view text);
/// `OWN(name)`, a name that ends in the parameter's.
Definition own_names(const Parameter& parameter);

/// The OpenCL type in which a device accumulates the reduction `object`.
std::string total_type(const Parameter& object, const Capabilities& device);

/// The vocabulary's `exp` and `log`, in reproducible mode.
std::string elementary_source(const Capabilities& device);

/// The OpenCL C of one reduction object: operation.cl, atomic_combine.cl and totals.cl, with their
/// definitions, or exact_totals.cl; and then emit.cl. Its names end in the parameter's.
std::string totals_source(const Parameter& object, std::size_t position, Place place,
                          const TotalsLayout& layout, const Capabilities& device);

}  // namespace scfree::detail
