#include "patterns/stencil/layer_exchange.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "patterns/stencil/grid_shape.hpp"

namespace scfree::detail {

/// Every rank lists the transfers in the same order, and so their messages match.
LayerExchange::LayerExchange(Ranks& ranks, const Borders& borders, const Wanted& wanted)
    : ranks_(&ranks) {
  for (int to = 0; to < ranks.size(); ++to) {
    for (Range rest : wanted(to)) {
      while (!rest.empty()) {
        const Index first = wrap(rest.begin, borders.back());
        const auto from =
            static_cast<int>(std::ranges::upper_bound(borders, first) - borders.begin() - 1);
        const Range layers = intersect({first, first + rest.size()}, slab_of(borders, from));
        if (from == ranks.rank() || to == ranks.rank())
          transfers_.push_back({from, to, layers, rest.begin});
        rest.begin += layers.size();
      }
    }
  }
}

void LayerExchange::start(const HostRows& from, const HostRows& to) const {
  for (const Transfer& transfer : transfers_) {
    const auto bytes = static_cast<std::size_t>(transfer.layers.size() * from.row_bytes);
    if (transfer.from == transfer.to) {
      std::copy_n(from.row(transfer.layers.begin), bytes, to.row(transfer.place));
    } else if (transfer.from == ranks_->rank()) {
      ranks_->start_send(transfer.to, {from.row(transfer.layers.begin), bytes});
    } else {
      ranks_->start_receive(transfer.from, {to.row(transfer.place), bytes});
    }
  }
}

void await_exchanges(Ranks& ranks) {
  constexpr double awake_seconds = 1e-3;
  for (Backoff backoff(awake_seconds); !ranks.delivered();) backoff.wait();
}

}  // namespace scfree::detail
