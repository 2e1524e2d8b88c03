#include "patterns/mesh/lists.hpp"

#include <algorithm>
#include <atomic>

namespace scfree::detail {

void Lists::schedule(const DevicePool& devices, std::span<const WeighedBlock> weighed) {
  std::vector<WeighedBlock> ordered;
  std::ranges::copy_if(weighed, std::back_inserter(ordered), &WeighedBlock::entries);
  const auto with_ghosts =
      std::stable_partition(ordered.begin(), ordered.end(), std::not_fn(&WeighedBlock::has_ghosts));
  block_count = std::ssize(ordered);
  interior = with_ghosts - ordered.begin();
  blocks.reserve(devices, block_count);
  units.reserve(devices, block_count + 1);
  std::ranges::transform(ordered, blocks.write().begin(), &WeighedBlock::block);

  const std::span<int> first_blocks = units.write();
  for (const Range stage : {Range{0, interior}, Range{interior, block_count}}) {
    double total = 0;
    for (Index block = stage.begin; block < stage.end; ++block)
      total += static_cast<double>(ordered[block].work());
    // A block belongs to the unit in which its middle lies.
    double before = 0;
    Index block = stage.begin;
    for (Index unit = 0; unit < stage.size(); ++unit) {
      const double border = total * static_cast<double>(unit) / static_cast<double>(stage.size());
      while (block < stage.end && before + static_cast<double>(ordered[block].work()) / 2 < border)
        before += static_cast<double>(ordered[block++].work());
      first_blocks[stage.begin + unit] = static_cast<int>(block);
    }
  }
  first_blocks[block_count] = static_cast<int>(block_count);
}

std::vector<int> localize(CpuPool& cpu, Lists& lists, std::span<WeighedBlock> blocks, Range owned,
                          Index universe) {
  if (owned.size() == universe) return {};
  const std::span<const std::uint32_t> first_diagonals = lists.first_diagonals.read();
  const std::span<int> others = lists.others.write();
  const auto for_each_block = [&](const std::function<void(WeighedBlock&, std::span<int>)>& visit) {
    const Index diagonal_values = Index{slice_height} * (lists.arity - 1);
    const Index block_lists = Index{block_slices} * lists.per_ell_row;
    cpu.parallel_for(std::ssize(blocks), 16, [&](Range some) {
      for (Index block = some.begin; block < some.end; ++block) {
        const Range diagonals{first_diagonals[block * block_lists],
                              first_diagonals[(block + 1) * block_lists]};
        visit(blocks[block], others.subspan(diagonals.begin * diagonal_values,
                                            diagonals.size() * diagonal_values));
      }
    });
  };

  std::vector<int> numbers(universe);
  for_each_block([&](WeighedBlock& block, std::span<int> nodes) {
    block.has_ghosts = false;
    for (const int node : nodes) {
      if (contains(owned, node)) continue;
      block.has_ghosts = true;
      const std::atomic_ref is_ghost(numbers[node]);
      if (is_ghost.load(std::memory_order_relaxed) == 0)
        is_ghost.store(1, std::memory_order_relaxed);
    }
  });
  std::vector<int> ghosts;
  for (int node = 0; node < universe; ++node) {
    if (numbers[node] == 0) continue;
    numbers[node] = static_cast<int>(owned.size() + std::ssize(ghosts));
    ghosts.push_back(node);
  }
  for_each_block([&](WeighedBlock& /*block*/, std::span<int> nodes) {
    for (int& node : nodes)
      node = contains(owned, node) ? node - static_cast<int>(owned.begin) : numbers[node];
  });
  return ghosts;
}

void pad(Lists& lists) {
  if (std::exchange(lists.padded, true)) return;
  const std::span<const std::uint32_t> first_diagonals = lists.first_diagonals.read();
  const std::span<const int> counts = lists.counts.read();
  lists.others.read();
  const std::span<int> others = lists.others.write();
  for (const NodeBlock& block : lists.blocks.read().first(lists.block_count)) {
    for (int ell_row = 0; ell_row < block_height; ++ell_row) {
      const Index slice = block.first_slice + ell_row / slice_height;
      const Index lane = ell_row % slice_height;
      for (Index diagonal = Index{first_diagonals[slice]} + counts[slice * slice_height + lane];
           diagonal < first_diagonals[slice + 1]; ++diagonal)
        others[diagonal * slice_height + lane] = 0;
    }
  }
}

}  // namespace scfree::detail
