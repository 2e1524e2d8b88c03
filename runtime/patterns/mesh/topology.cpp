#include "patterns/mesh/topology.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>

namespace scfree::detail {
namespace {

/// Leaves room to round up to whole blocks.
constexpr Index max_nodes = 2'000'000'000;
constexpr Index values_in_a_task = Index{1} << 16;

/// Quicker than `Hash` for each of many numbers.
Index mix(Index digest, Index number) {
  return static_cast<Index>(static_cast<std::uint64_t>(digest ^ number) * 0x9e3779b97f4a7c15);
}

template <class T>
void check_ends(CpuPool& cpu, std::span<const T> ends, Index nodes, int arity) {
  if (std::ssize(ends) % arity != 0) {
    throw InputError(fmt::format("{} node numbers do not divide into edges of {} nodes each",
                                 ends.size(), arity));
  }
  const auto is_wrong = [nodes](T node) { return node < 0 || node >= nodes; };
  std::atomic<bool> found = false;
  cpu.parallel_for(std::ssize(ends), values_in_a_task, [&](Range some) {
    if (std::ranges::any_of(ends.subspan(some.begin, some.size()), is_wrong)) found = true;
  });
  if (!found) return;
  const auto wrong = std::ranges::find_if(ends, is_wrong);
  throw InputError(fmt::format("edge {} names node {}, but the mesh has {} nodes, numbered from 0",
                               (wrong - ends.begin()) / arity, *wrong, nodes));
}

}  // namespace

void check_node_count(Index nodes) {
  if (nodes < 0 || nodes > max_nodes)
    throw InputError(fmt::format("a mesh has 0 to {} nodes, not {}", max_nodes, nodes));
}

Topology::Topology(CpuPool& cpu, Index nodes, int arity, UntypedMesh::Indices ends, bool directed)
    : nodes_(nodes), arity_(arity), lists_(directed ? 1 : arity) {
  check_node_count(nodes);
  std::visit([&](auto given) { check_ends(cpu, given, nodes, arity); }, ends);
  if (const auto* wide = std::get_if<std::span<const Index>>(&ends)) {
    narrowed_.assign(wide->begin(), wide->end());
    ends_ = narrowed_;
  } else {
    ends_ = std::get<std::span<const int>>(ends);
  }
  count(cpu);
}

void Topology::count(CpuPool& cpu) {
  counts_.resize(nodes_ * lists_);
  std::atomic<Index> digest = 0;
  cpu.parallel_for(edges(), values_in_a_task, [&](Range some) {
    Index own_digest = 0;
    for (Index edge = some.begin; edge < some.end; ++edge) {
      const std::span<const int> ends = ends_of(edge);
      own_digest ^= std::accumulate(ends.begin(), ends.end(), mix(0, edge), mix);
      for (int list = 0; list < lists_; ++list) {
        const Index node = ends[arity_ - lists_ + list];
        const int before =
            std::atomic_ref(counts_[node * lists_ + list]).fetch_add(1, std::memory_order_relaxed);
        if (before >= max_nodes)
          throw InputError(fmt::format("node {} has more than {} edges", node, max_nodes));
      }
    }
    digest ^= own_digest;
  });
  digest_ = digest;
}

Index Topology::entries_of(Index node) const {
  const std::span<const int> counts = counts_of(node);
  return std::accumulate(counts.begin(), counts.end(), Index{0});
}

}  // namespace scfree::detail
