#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/halo_exchange.hpp"

namespace scfree::detail {

/// Owner r has a grid's layers, or an array's rows, from element r to element r + 1.
using Borders = std::vector<Index>;

inline Range slab_of(const Borders& borders, std::size_t owner) {
  return {borders[owner], borders[owner + 1]};
}

/// Cuts `layers` in proportion to `shares`. Each share above 0 gets a layer, as far as they go.
/// The inner borders are multiples of `unit`.
Borders split_layers(Range layers, std::span<const double> shares, Index unit = 1);

/// Adds to `plan` this rank's part in bringing every rank the layers that it has `wanted`, from
/// those that own them in `from`, to `to`. Beyond the grid's ends they wrap round.
void plan_transfers(HaloPlan& plan, const Ranks& ranks, const Borders& borders,
                    const std::function<std::vector<Range>(int rank)>& wanted,
                    const ArrayData& from, ArrayData& to);

}  // namespace scfree::detail
