#include "schedule/policy.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace scfree::detail {

Index grain_of(Index count) {
  constexpr Index fewest_grains = 1024;
  const Index grain = std::clamp<Index>(count / fewest_grains, 1, largest_grain);
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(grain)));
}

}  // namespace scfree::detail
