// Floating sums in reproducible mode.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "codegen/parameters.hpp"

namespace scfree::detail {

/// The operation whose totals are `ExactSum`s of the floating type `value`.
const Operation& exact_sum_of(const DeviceType& value);

/// Adds the exact sums of `reduction` to the caller's `totals`, with one rounding for each.
void add_rounded(const Parameter& reduction, const std::byte* exact, std::span<double> totals);

/// For each key, the sum of the magnitudes of what was added.
std::vector<double> magnitudes_of(const Parameter& reduction, const std::byte* exact);

}  // namespace scfree::detail
