#include "patterns/mesh/mesh_sample.hpp"

#include <algorithm>
#include <numeric>

#include "patterns/mesh/mesh_loop.hpp"
#include "patterns/mesh/planned_mesh.hpp"

namespace scfree::detail {

MeshSample::MeshSample(const MeshState& mesh, const MeshLoop& call, const MeshValues* numbers,
                       SampleSite site)
    : call_(call),
      arity_(mesh.parts().front().lists->arity),
      is_directed_(mesh.parts().front().lists->per_ell_row == 1) {
  const std::span<const Part> parts = mesh.parts();
  const auto largest =
      std::ranges::max_element(parts, {}, [](const Part& part) { return part.nodes.size(); });
  take_places(*largest, site);
  if (empty()) return;
  const auto rows_of = [&](const MeshValues& array) {
    return array.rows_at(largest - parts.begin(),
                         array.location() == Location::nodes ? nodes_ : edges_);
  };
  for (std::size_t position = 0; position < call.arguments.size(); ++position) {
    if (const MeshValues* array = call.arguments[position].mesh_array)
      values[position] = rows_of(*array);
  }
  if (numbers != nullptr) numbers_ = rows_of(*numbers);
}

void MeshSample::take_places(const Part& part, SampleSite site) {
  if (call_.over == Location::nodes) {
    const Range rows = site.pick(part.own_rows(), 2 * block_height + 88);
    nodes_.resize(rows.size());
    std::iota(nodes_.begin(), nodes_.end(), rows.begin);
    return;
  }
  // Hubs are in the first block.
  const auto blocks = part.lists->blocks.read().first(part.lists->block_count);
  if (!blocks.empty()) take_edges(part, blocks.front());
  if (blocks.size() > 1) take_edges(part, blocks[site.pick({1, std::ssize(blocks)}, 1).begin]);
  nodes_.assign(ends_.begin(), ends_.end());
  std::ranges::sort(nodes_);
  nodes_.erase(std::unique(nodes_.begin(), nodes_.end()), nodes_.end());
  for (int& end : ends_)
    end = static_cast<int>(std::ranges::lower_bound(nodes_, end) - nodes_.begin());
}

/// Those that end in the block, and have no ghost.
void MeshSample::take_edges(const Part& part, const NodeBlock& block) {
  const std::size_t enough = edges_.size() + 2000;
  const Lists& lists = *part.lists;
  const Index diagonal_values = Index{slice_height} * (arity_ - 1);
  std::vector<int> ends(arity_);
  for (int ell_row = 0; ell_row < block.nodes << block.spread; ++ell_row) {
    const Index list =
        (Index{block.first_slice} + ell_row / slice_height + 1) * lists.per_ell_row - 1;
    const int lane = ell_row % slice_height;
    const Index first = lists.first_diagonals.read({list, list + 1})[list];
    const Index end =
        first + lists.counts.read(
                    {list * slice_height, (list + 1) * slice_height})[list * slice_height + lane];
    const std::span others = lists.others.read({first * diagonal_values, end * diagonal_values});
    ends.back() = block.first_node + (ell_row >> block.spread);
    for (Index diagonal = first; diagonal < end && edges_.size() < enough; ++diagonal) {
      for (Index other = 0; other < arity_ - 1; ++other)
        ends[other] = others[diagonal * diagonal_values + other * slice_height + lane];
      if (std::ranges::max(ends) >= part.nodes.size()) continue;
      ends_.insert(ends_.end(), ends.begin(), ends.end());
      edges_.push_back(diagonal * slice_height + lane);
    }
  }
}

void MeshSample::load(Context& context, Loop& loop) const {
  const MeshOptions options{.directed = is_directed_, .partition = Partition::degree};
  const Index nodes = std::ssize(nodes_);
  const auto mesh = std::make_shared<PlannedMesh>(
      context, nodes, plan_mesh(context, nodes, arity_, std::span<const int>(ends_), options));
  const auto make = [&](Location location, int columns, Index value_bytes,
                        std::span<const std::byte> rows) {
    const auto array = std::make_shared<MeshValues>(*mesh, location, columns, value_bytes);
    array->assign(rows.data(), std::ssize(rows) / value_bytes);
    loop.owned.push_back(array);
    return array.get();
  };
  loop.domain = make_domain(
      *mesh, call_, numbers_.empty() ? nullptr : make(call_.over, 1, sizeof(Index), numbers_));
  for (const auto& [position, rows] : values) {
    MeshValues*& array = loop.arguments[position].mesh_array;
    array = make(array->location(), array->columns(), array->value_bytes(), rows);
  }
}

void MeshSample::read(const Argument& argument, std::byte* to) const {
  argument.mesh_array->gather([to](Index /*count*/) { return to; });
}

}  // namespace scfree::detail
