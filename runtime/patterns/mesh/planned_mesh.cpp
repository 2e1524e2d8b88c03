#include "patterns/mesh/planned_mesh.hpp"

#include <algorithm>
#include <cmath>

#include "base/clock.hpp"

namespace scfree::detail {
namespace {

/// How many times too large `uses` are for the device.
double excess(const DeviceContext& device, std::span<const ArrayUse> uses, Index workspace_bytes) {
  Index total = 0;
  Index largest = 0;
  for (const ArrayUse& use : uses) {
    if (use.array->addressed_by(device)) continue;
    total += use.array->host().bytes();
    largest = std::max(largest, use.array->host().bytes());
  }
  const DeviceMemory& memory = device.memory;
  const auto ratio = [](Index a, Index b) {
    return static_cast<double>(a) / static_cast<double>(b);
  };
  return std::max(ratio(total, memory.room_beside(workspace_bytes, 0)),
                  ratio(largest, memory.largest_buffer()));
}

}  // namespace

PlannedMesh::PlannedMesh(Context& context, Index nodes, RankPlan plan)
    : MeshState(context, nodes),
      whole_(std::move(plan.whole)),
      blocks_(std::move(plan.blocks)),
      scale_(blocks_),
      cuts_{{nullptr, {0, std::ssize(blocks_)}}} {
  set_edge_count(plan.edge_count);
  replace_parts({whole_}, false);
  set_neighbours(std::move(plan.neighbours));
  make_numbers(Location::nodes, std::move(plan.node_numbers));
  make_numbers(Location::edges, std::move(plan.edge_numbers));
  follow_shares();
}

void PlannedMesh::divide(const Demand& demand) {
  if (balancer().pending()) follow_shares();
  while (split_oversized(demand)) follow_shares();
}

void PlannedMesh::follow_shares() {
  const double start = now();
  std::vector<Cut> wanted = cuts([&](double share) { return scale_.border(share); });
  if (!std::ranges::equal(wanted, cuts_, {}, &Cut::range, &Cut::range)) {
    std::vector<Part> made;
    for (const Cut& cut : wanted) {
      made.push_back(wanted.size() == 1 ? whole_ : cut_part(context(), whole_, blocks_, cut.range));
      made.back().share = scale_.share_of(cut.range);
    }
    replace_parts(std::move(made), true);
    context().profiler.trace.add_step("divide the mesh", start, whole_.nodes.size());
  }
  cuts_ = std::move(wanted);
  for (std::size_t part = 0; part < parts().size(); ++part) {
    if (parts()[part].device == cuts_[part].device) continue;
    for (const MeshValues* array : arrays()) array->piece(part).fetch(array->own_rows(part));
    edit_part(part).device = cuts_[part].device;
  }
  balancer().applied();
}

/// A single block that does not fit is left for the device to refuse.
bool PlannedMesh::split_oversized(const Demand& demand) {
  constexpr double margin = 1.25;
  const Index max_parts = 8 * std::ssize(blocks_);
  for (std::size_t part = 0; part < parts().size(); ++part) {
    DeviceContext* device = parts()[part].device;
    if (device == nullptr || cuts_[part].range.size() <= 1) continue;
    const double times = excess(*device, demand.uses(part), demand.workspace_bytes(*device));
    const Index count = part_count(*device);
    if (times <= 1 || count >= max_parts) continue;
    const auto wanted = static_cast<Index>(std::ceil(static_cast<double>(count) * times * margin));
    stream_through(*device, std::min(wanted, max_parts));
    return true;
  }
  return false;
}

}  // namespace scfree::detail
