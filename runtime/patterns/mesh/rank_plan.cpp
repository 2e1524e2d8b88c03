#include "patterns/mesh/rank_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <numeric>
#include <optional>

#include "engine/rank_speeds.hpp"
#include "patterns/mesh/block_layout.hpp"
#include "patterns/mesh/node_order.hpp"

namespace scfree::detail {
namespace {

Range nodes_of(std::span<const WeighedBlock> blocks) {
  if (blocks.empty()) return {};
  return {blocks.front().block.first_node,
          blocks.back().block.first_node + blocks.back().block.nodes};
}

/// `blocks`, counted from their own first node and slice.
std::vector<WeighedBlock> rebased(std::span<const WeighedBlock> blocks) {
  std::vector<WeighedBlock> own(blocks.begin(), blocks.end());
  for (WeighedBlock& weighed : own) {
    weighed.block.first_node -= blocks.front().block.first_node;
    weighed.block.first_slice -= blocks.front().block.first_slice;
  }
  return own;
}

/// Completes a part whose lists still have the numbers of its `nodes` and their neighbours.
void finish(Context& context, Part& part, std::span<WeighedBlock> blocks, Index universe) {
  CpuPool& cpu = context.cpu;
  Lists& lists = *part.lists;
  part.ghosts = localize(cpu, lists, blocks, part.nodes, universe);
  part.capacity = part.ghost_rows().end;
  lists.schedule(context.devices, blocks);
  const std::span<const int> counts = lists.counts.read();
  for (Index list = lists.per_ell_row - 1; list * slice_height < std::ssize(counts);
       list += lists.per_ell_row) {
    for (const int count : counts.subspan(list * slice_height, slice_height)) part.edges += count;
  }
}

/// Writes the lists of a rank's blocks.
class ListWriter {
 public:
  ListWriter(Context& context, const Topology& topology, const BlockLayout& layout, Range blocks)
      : context_(&context),

        topology_(&topology),
        layout_(&layout),
        blocks_(blocks),
        owned_(nodes_of(std::span(layout.blocks).subspan(blocks.begin, blocks.size()))) {}

  void write(RankPlan& plan);

 private:
  /// A list is sorted by these. Its order is so the same however the mesh is divided, and the ELL
  /// rows of a slice tend to read neighbouring rows together.
  struct Entry {
    int first_other;
    Index edge;
    auto operator<=>(const Entry&) const = default;
  };

  void collect_entries();
  Index lay_out_diagonals(Lists& lists) const;
  void write_block(const NodeBlock& block) const;

  Context* context_;

  const Topology* topology_;
  const BlockLayout* layout_;
  Range blocks_;
  Range owned_;
  std::vector<Index> ends_;  // Of each node's lists in `entries_`.
  std::unique_ptr<ArrayData> entries_;
  std::span<const std::uint32_t> first_diagonals_;
  std::span<int> counts_;
  std::span<int> others_;
  Index* edge_numbers_ = nullptr;
};

void ListWriter::collect_entries() {
  const int lists = topology_->lists();
  const int first_end = topology_->arity() - lists;
  ends_.resize(owned_.size() * lists);
  context_->cpu.parallel_for(owned_.size(), 4096, [&](Range some) {
    for (Index node = some.begin; node < some.end; ++node) {
      std::ranges::copy(topology_->counts_of(layout_->nodes[owned_.begin + node]),
                        ends_.begin() + node * lists);
    }
  });
  Index total = 0;
  for (Index& end : ends_) total += std::exchange(end, total);

  entries_ = std::make_unique<ArrayData>(Range{0, total}, sizeof(Entry), nullptr);
  auto* entries = host_values<Entry>(*entries_);
  const std::span<const int> positions = layout_->positions;
  context_->cpu.parallel_for(topology_->edges(), Index{1} << 16, [&](Range some) {
    for (Index edge = some.begin; edge < some.end; ++edge) {
      const std::span<const int> nodes = topology_->ends_of(edge);
      for (int list = 0; list < lists; ++list) {
        const int position = positions[nodes[first_end + list]];
        const int first_other = positions[nodes[first_end + list == 0 ? 1 : 0]];
        if (!contains(owned_, position)) continue;
        const std::atomic_ref end(ends_[(position - owned_.begin) * lists + list]);
        entries[end.fetch_add(1, std::memory_order_relaxed)] = {first_other, edge};
      }
    }
  });
}

Index ListWriter::lay_out_diagonals(Lists& lists) const {
  const Index block_lists = Index{block_slices} * lists.per_ell_row;
  const std::span diagonals =
      std::span(layout_->list_diagonals)
          .subspan(blocks_.begin * block_lists, blocks_.size() * block_lists);
  const Index total = std::accumulate(diagonals.begin(), diagonals.end(), Index{0});
  if (total > std::numeric_limits<std::uint32_t>::max())
    throw InputError("the mesh has too many edges for one rank; use more ranks");
  lists.first_diagonals = Values<std::uint32_t>(context_->devices, std::ssize(diagonals) + 1);
  std::inclusive_scan(diagonals.begin(), diagonals.end(), lists.first_diagonals.write().begin() + 1,
                      std::plus{}, std::uint32_t{0});
  lists.counts = Values<int>(context_->devices, std::ssize(diagonals) * slice_height);
  lists.others = Values<int>(context_->devices, total * (lists.arity - 1) * slice_height);
  return total;
}

void ListWriter::write_block(const NodeBlock& block) const {
  const int arity = topology_->arity();
  const int lists = topology_->lists();
  const Index first_list = Index{block.first_slice} * lists;
  const Range diagonals{first_diagonals_[first_list],
                        first_diagonals_[first_list + Index{block_slices} * lists]};
  std::ranges::fill(others_.subspan(diagonals.begin * (arity - 1) * slice_height,
                                    diagonals.size() * (arity - 1) * slice_height),
                    owned_.begin + block.first_node);
  std::fill_n(edge_numbers_ + diagonals.begin * slice_height, diagonals.size() * slice_height, -1);

  for (int node = 0; node < block.nodes; ++node) {
    for (int list = 0; list < lists; ++list) {
      const Index at = Index{block.first_node + node} * lists + list;
      auto* all = host_values<Entry>(*entries_);
      const std::span entries(all + (at == 0 ? 0 : ends_[at - 1]), all + ends_[at]);
      std::ranges::sort(entries);
      for (int i = 0; i < std::ssize(entries); ++i) {
        const int ell_row = (node << block.spread) + (i & ((1 << block.spread) - 1));
        const int lane = ell_row % slice_height;
        const Index its_list = first_list + Index{ell_row / slice_height} * lists + list;
        const Index diagonal =
            Index{first_diagonals_[its_list]} + counts_[its_list * slice_height + lane]++;
        edge_numbers_[diagonal * slice_height + lane] = entries[i].edge;
        others_[diagonal * (arity - 1) * slice_height + lane] = entries[i].first_other;
        for (int other = 1; other < arity - 1; ++other) {
          const int end = other + (other >= arity - lists + list ? 1 : 0);
          others_[(diagonal * (arity - 1) + other) * slice_height + lane] =
              layout_->positions[topology_->ends_of(entries[i].edge)[end]];
        }
      }
    }
  }
}

void ListWriter::write(RankPlan& plan) {
  Part& whole = plan.whole;
  Lists& lists = *whole.lists;
  lists.arity = topology_->arity();
  lists.per_ell_row = topology_->lists();
  whole.nodes = owned_;
  whole.list_diagonals = {0, lay_out_diagonals(lists)};
  plan.blocks = rebased(std::span(layout_->blocks).subspan(blocks_.begin, blocks_.size()));
  plan.edge_numbers =
      make_rows(context_->devices, whole.list_diagonals.size(), slice_height * sizeof(Index));

  collect_entries();
  first_diagonals_ = lists.first_diagonals.read();
  counts_ = lists.counts.write();
  others_ = lists.others.write();
  edge_numbers_ = host_values<Index>(*plan.edge_numbers);
  context_->cpu.parallel_for(blocks_.size(), 1, [&](Range some) {
    for (Index block = some.begin; block < some.end; ++block) write_block(plan.blocks[block].block);
  });
  entries_.reset();

  finish(*context_, whole, plan.blocks, topology_->nodes());
  plan.node_numbers = make_rows(context_->devices, whole.capacity, sizeof(Index));
  std::copy_n(layout_->nodes.begin() + owned_.begin, owned_.size(),
              host_values<Index>(*plan.node_numbers));
}

/// Tells each rank which of its nodes are this one's ghosts. `borders` are the ranks' first nodes.
std::vector<Neighbour> meet_neighbours(Ranks& ranks, const std::vector<int>& ghosts,
                                       const std::vector<int>& borders) {
  std::vector<std::vector<std::byte>> wanted(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const std::span theirs(std::ranges::lower_bound(ghosts, borders[rank]),
                           std::ranges::lower_bound(ghosts, borders[rank + 1]));
    wanted[rank].assign(std::as_bytes(theirs).begin(), std::as_bytes(theirs).end());
  }
  const std::vector<std::vector<std::byte>> asked = ranks.trade(wanted);
  std::vector<Neighbour> neighbours;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    Neighbour neighbour{rank, std::vector<int>(asked[rank].size() / sizeof(int)),
                        static_cast<Index>(wanted[rank].size() / sizeof(int))};
    if (neighbour.sent.empty() && neighbour.received == 0) continue;
    std::ranges::copy(asked[rank], std::as_writable_bytes(std::span(neighbour.sent)).begin());
    for (int& node : neighbour.sent) node -= borders[ranks.rank()];
    neighbours.push_back(std::move(neighbour));
  }
  return neighbours;
}

}  // namespace

RankPlan plan_mesh(Context& context, Index nodes, int arity, UntypedMesh::Indices ends,
                   const MeshOptions& options) {
  Ranks& ranks = context.ranks;
  CpuPool& cpu = context.cpu;
  std::optional<Topology> topology;
  std::vector<int> order;
  const auto order_on_first_rank = [&] {
    topology.emplace(cpu, nodes, arity, ends, options.directed);
    order = ranks.rank() == 0 ? order_nodes(cpu, *topology, options) : std::vector<int>(nodes);
  };
  ranks.together(order_on_first_rank, Hash("mesh"));
  ranks.require_alike("a mesh's nodes or edges, or in whether it is directed",
                      Hash(nodes, arity, options.directed, topology->digest()));
  ranks.exchange_rows(
      [&](int rank) {
        return Range{0, rank == 0 ? nodes : 0};
      },
      {0, nodes}, std::as_writable_bytes(std::span(order)));

  const std::vector<double> before = shares_before_ranks(context);
  RankPlan plan;
  plan.edge_count = topology->edges();
  std::vector<int> borders;
  ranks.together([&] {
    const BlockLayout layout(cpu, *topology, std::move(order));
    const WorkScale scale(layout.blocks);
    const auto first_block = [&](int rank) { return scale.border(before[rank]); };
    for (int rank = 0; rank <= ranks.size(); ++rank)
      borders.push_back(
          static_cast<int>(nodes_of(std::span(layout.blocks).first(first_block(rank))).end));
    ListWriter(context, *topology, layout,
               {first_block(ranks.rank()), first_block(ranks.rank() + 1)})
        .write(plan);
  });
  Part& whole = plan.whole;
  plan.neighbours = meet_neighbours(ranks, whole.ghosts, borders);
  whole.nodes = whole.own_rows();
  std::iota(whole.ghosts.begin(), whole.ghosts.end(), static_cast<int>(whole.nodes.end));
  return plan;
}

Part cut_part(Context& context, const Part& whole, std::span<const WeighedBlock> blocks,
              Range some) {
  const Lists& from = *whole.lists;
  const Index block_lists = Index{block_slices} * from.per_ell_row;
  const Range own_lists{some.begin * block_lists, some.end * block_lists};
  const std::span first_diagonals =
      from.first_diagonals.read().subspan(own_lists.begin, own_lists.size() + 1);
  Part part{.nodes = nodes_of(blocks.subspan(some.begin, some.size())),
            .list_diagonals = {first_diagonals.front(), first_diagonals.back()}};

  Lists& lists = *part.lists;
  lists.arity = from.arity;
  lists.per_ell_row = from.per_ell_row;
  lists.first_diagonals = Values<std::uint32_t>(context.devices, std::ssize(first_diagonals));
  std::ranges::transform(
      first_diagonals, lists.first_diagonals.write().begin(),
      [&](std::uint32_t diagonal) { return diagonal - first_diagonals.front(); });
  const auto copy = [&](const Values<int>& values, Range diagonals, Index diagonal_values) {
    Values<int> own(context.devices, diagonals.size() * diagonal_values);
    std::ranges::copy(values.read().subspan(diagonals.begin * diagonal_values, own.size()),
                      own.write().begin());
    return own;
  };
  lists.counts = copy(from.counts, own_lists, slice_height);
  lists.others = copy(from.others, part.list_diagonals, Index{slice_height} * (from.arity - 1));
  std::vector<WeighedBlock> own_blocks = rebased(blocks.subspan(some.begin, some.size()));
  finish(context, part, own_blocks, whole.capacity);
  return part;
}

}  // namespace scfree::detail
