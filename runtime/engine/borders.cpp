#include "engine/borders.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace scfree::detail {

Borders split_layers(Range layers, std::span<const double> shares, Index unit) {
  if (unit > 1) {
    Borders borders = split_layers({layers.begin / unit, ceil_div(layers.end, unit)}, shares);
    for (Index& border : borders) border = std::clamp(border * unit, layers.begin, layers.end);
    return borders;
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  auto waiting = std::ranges::count_if(shares, [](double share) { return share > 0; });
  Borders borders{layers.begin};
  double before = 0;
  for (const double share : shares) {
    before += share;
    Index border = borders.back();
    if (share > 0) {
      const Index exact =
          layers.begin + std::llround(static_cast<double>(layers.size()) * before / total);
      border = std::min(std::max(std::min(exact, layers.end - --waiting), border + 1), layers.end);
    }
    borders.push_back(border);
  }
  return borders;
}

/// Every rank lists the transfers in the same order, and so their messages match.
void plan_transfers(HaloPlan& plan, const Ranks& ranks, const Borders& borders,
                    const std::function<std::vector<Range>(int rank)>& wanted,
                    const ArrayData& from, ArrayData& to) {
  for (int receiver = 0; receiver < ranks.size(); ++receiver) {
    for (Range rest : wanted(receiver)) {
      while (!rest.empty()) {
        const Index first = (rest.begin % borders.back() + borders.back()) % borders.back();
        const auto owner =
            static_cast<int>(std::ranges::upper_bound(borders, first) - borders.begin() - 1);
        const Range layers = intersect({first, first + rest.size()}, slab_of(borders, owner));
        const auto source = [&] { return HaloPlan::Outgoing{from.host().part(layers)}; };
        const auto target = [&] {
          return HaloPlan::Incoming{to.host().part({rest.begin, rest.begin + layers.size()}), &to};
        };
        if (owner == ranks.rank() && receiver == owner) {
          plan.copies.emplace_back(source(), target());
        } else if (owner == ranks.rank()) {
          plan.sends.emplace_back(receiver, source());
        } else if (receiver == ranks.rank()) {
          plan.receives.emplace_back(owner, target());
        }
        rest.begin += layers.size();
      }
    }
  }
}

}  // namespace scfree::detail
