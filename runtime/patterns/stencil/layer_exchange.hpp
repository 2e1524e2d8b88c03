#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cluster/ranks.hpp"
#include "memory/mirror.hpp"

namespace scfree::detail {

/// Rank r owns a grid's layers from element r to element r + 1.
using Borders = std::vector<Index>;

inline Range slab_of(const Borders& borders, int rank) {
  return {borders[rank], borders[rank + 1]};
}

/// One rank's part in bringing every rank the layers that it wants, from whichever own them.
class LayerExchange {
 public:
  /// The layers that a rank wants. Beyond the grid's ends they wrap round.
  using Wanted = std::function<std::vector<Range>(int rank)>;

  LayerExchange(Ranks& ranks, const Borders& borders, const Wanted& wanted);

  /// Follows an agreement. `from` has the rank's own layers, and `to` gets those that it wants, by
  /// the time that `Ranks::delivered` says so.
  void start(const HostRows& from, const HostRows& to) const;

 private:
  struct Transfer {
    int from;
    int to;
    Range layers;  // As their owner numbers them.
    Index place;   // Of the first, as the other rank does.
  };

  Ranks* ranks_;
  std::vector<Transfer> transfers_;
};

/// Waits until the exchanges that were started are complete.
void await_exchanges(Ranks& ranks);

}  // namespace scfree::detail
