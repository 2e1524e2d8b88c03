#include "patterns/mesh/block_layout.hpp"

#include <algorithm>
#include <bit>

namespace scfree::detail {
namespace {

int spread_of(Index entries) {
  if (entries <= max_ell_row_entries) return 0;
  const Index ell_rows = std::min<Index>(ceil_div(2 * entries, max_ell_row_entries), block_height);
  return static_cast<int>(std::bit_width(static_cast<unsigned>(ell_rows - 1)));
}

}  // namespace

BlockLayout::BlockLayout(CpuPool& cpu, const Topology& topology, std::vector<int> order)
    : nodes(std::move(order)), positions(nodes.size()) {
  std::vector<std::int8_t> spreads(nodes.size());
  for (Index node = 0; node < topology.nodes(); ++node)
    spreads[node] = static_cast<std::int8_t>(spread_of(topology.entries_of(node)));
  const auto spread = [&](int node) -> int { return spreads[node]; };
  const auto plain = std::stable_partition(nodes.begin(), nodes.end(), spread);
  std::ranges::stable_sort(nodes.begin(), plain, std::greater{}, spread);

  for (int position = 0; position < std::ssize(nodes);) {
    NodeBlock block{position, 0, spread(nodes[position]),
                    static_cast<int>(blocks.size()) * block_slices};
    while (position < std::ssize(nodes) && block.nodes < block_height >> block.spread &&
           spread(nodes[position]) == block.spread) {
      ++block.nodes;
      ++position;
    }
    blocks.push_back({block});
  }

  const int lists = topology.lists();
  list_diagonals.resize(blocks.size() * block_slices * lists);
  cpu.parallel_for(std::ssize(blocks), 16, [&](Range some) {
    for (WeighedBlock& weighed : std::span(blocks).subspan(some.begin, some.size())) {
      const NodeBlock& block = weighed.block;
      const std::span own = std::span(nodes).subspan(block.first_node, block.nodes);
      std::ranges::stable_sort(own, [&](int a, int b) {
        return std::ranges::lexicographical_compare(topology.counts_of(b), topology.counts_of(a));
      });
      const std::span diagonals =
          std::span(list_diagonals)
              .subspan(Index{block.first_slice} * lists, Index{block_slices} * lists);
      for (int ell_row = 0; ell_row < block.nodes << block.spread; ++ell_row) {
        const int node = own[ell_row >> block.spread];
        positions[node] = block.first_node + (ell_row >> block.spread);
        for (int list = 0; list < lists; ++list) {
          int& longest = diagonals[ell_row / slice_height * lists + list];
          longest = std::max(longest,
                             entries_of_ell_row(topology.counts_of(node)[list],
                                                ell_row & ((1 << block.spread) - 1), block.spread));
        }
      }
      for (const int count : diagonals) weighed.entries += Index{count} * slice_height;
    }
  });
}

WorkScale::WorkScale(std::span<const WeighedBlock> blocks) : before_{0} {
  for (const WeighedBlock& block : blocks)
    before_.push_back(before_.back() + static_cast<double>(block.work()));
}

Index WorkScale::border(double share) const {
  const double work = std::min(share, 1.0) * before_.back();
  const auto after = std::ranges::lower_bound(before_, work);
  const bool nearer_before = after != before_.begin() && work - after[-1] < *after - work;
  return after - before_.begin() - (nearer_before ? 1 : 0);
}

double WorkScale::share_of(Range blocks) const {
  return blocks.empty() ? 0 : (before_[blocks.end] - before_[blocks.begin]) / before_.back();
}

}  // namespace scfree::detail
