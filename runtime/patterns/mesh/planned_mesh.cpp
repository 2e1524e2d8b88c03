#include "patterns/mesh/planned_mesh.hpp"

#include <algorithm>
#include <cmath>

#include "base/clock.hpp"

namespace scfree::detail {
namespace {

/// How many times too large `uses` are for the device.
double excess(const DeviceContext& accelerator, std::span<const RowUse> uses,
              Index workspace_bytes) {
  Index total = 0;
  Index largest = 0;
  for (const RowUse& use : uses) {
    if (use.array->addressed_by(accelerator.device)) continue;
    total += use.array->host().bytes();
    largest = std::max(largest, use.array->host().bytes());
  }
  const DeviceMemory& memory = accelerator.memory;
  const auto ratio = [](Index a, Index b) {
    return static_cast<double>(a) / static_cast<double>(b);
  };
  return std::max(ratio(total, memory.room_beside(workspace_bytes, 0)),
                  ratio(largest, memory.largest_buffer()));
}

}  // namespace

PlannedMesh::PlannedMesh(Machine& machine, Index nodes, RankPlan plan)
    : MeshState(machine, nodes),
      whole_(std::move(plan.whole)),
      blocks_(std::move(plan.blocks)),
      scale_(blocks_),
      cuts_{{nullptr, {0, std::ssize(blocks_)}}} {
  edges_ = plan.edge_count;
  connected_ = true;
  has_hubs_ = !blocks_.empty() && blocks_.front().block.spread > 0;
  parts_ = {whole_};
  neighbours_ = std::move(plan.neighbours);
  plan_routes();
  node_numbers_.emplace(*this, Location::nodes, 1, sizeof(Index), std::move(plan.node_numbers));
  edge_numbers_.emplace(*this, Location::edges, 1, sizeof(Index), std::move(plan.edge_numbers));
  follow_shares();
}

void PlannedMesh::divide(const Demand& demand) {
  if (shares_.pending()) follow_shares();
  while (split_oversized(demand)) follow_shares();
}

void PlannedMesh::follow_shares() {
  const double start = now();
  std::vector<Cut> wanted = cuts([&](double share) { return scale_.border(share); });
  if (!std::ranges::equal(wanted, cuts_, {}, &Cut::range, &Cut::range)) {
    std::vector<Part> parts;
    for (const Cut& cut : wanted) {
      parts.push_back(wanted.size() == 1 ? whole_
                                         : cut_part(*machine_, whole_, blocks_, cut.range));
      parts.back().share = scale_.share_of(cut.range);
    }
    replace_parts(std::move(parts), true);
    machine_->trace().add_step("divide the mesh", start, whole_.nodes.size());
  }
  cuts_ = std::move(wanted);
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    if (parts_[part].accelerator == cuts_[part].accelerator) continue;
    for (const MeshValues* array : arrays_) array->piece(part).fetch(array->own_rows(part));
    parts_[part].accelerator = cuts_[part].accelerator;
  }
  shares_.applied();
}

/// A single block that does not fit is left for the device to refuse.
bool PlannedMesh::split_oversized(const Demand& demand) {
  constexpr double margin = 1.25;
  const Index max_parts = 8 * std::ssize(blocks_);
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    DeviceContext* accelerator = parts_[part].accelerator;
    if (accelerator == nullptr || cuts_[part].range.size() <= 1) continue;
    const double times =
        excess(*accelerator, demand.uses(part), demand.workspace_bytes(*accelerator));
    const Index count = part_count(*accelerator);
    if (times <= 1 || count >= max_parts) continue;
    const auto wanted = static_cast<Index>(std::ceil(static_cast<double>(count) * times * margin));
    stream_through(*accelerator, std::min(wanted, max_parts));
    return true;
  }
  return false;
}

}  // namespace scfree::detail
