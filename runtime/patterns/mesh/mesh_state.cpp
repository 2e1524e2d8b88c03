#include "patterns/mesh/mesh_state.hpp"

#include <algorithm>

namespace scfree::detail {

MeshState::MeshState(Context& context, Index nodes)
    : UserData(context),
      nodes_(nodes),
      balancer_(context.policy.rebalancing, context.cpu.slots() > 0, Migration::whole),
      rollbacks_(context.recovery.shared.rollbacks()) {
  if (!context.settings.requires_devices()) return;
  for (const auto& device : context.devices.all()) {
    if (!device->is_lost) admit(*device);
  }
}

void MeshState::follow_losses() {
  const Index rollbacks = context().recovery.shared.rollbacks();
  if (rollbacks == rollbacks_) return;
  balancer_.dismiss_lost(context().devices);
  for (MeshValues* array : arrays_) array->outdate_ghosts();
  rebuild();
  rollbacks_ = rollbacks;
}

bool MeshState::is_on_devices() const {
  return std::ranges::any_of(parts_, [](const Part& part) { return part.device != nullptr; });
}

MeshValues& MeshState::numbers(Location location) {
  std::optional<MeshValues>& numbers = location == Location::nodes ? node_numbers_ : edge_numbers_;
  if (!numbers) {
    throw InputError(
        "the edges between particles have no numbers, and so no Edges and no `element`; keep such "
        "values in Nodes");
  }
  return *numbers;
}

MeshValues& MeshState::make_numbers(Location location, std::unique_ptr<ArrayData> whole) {
  return (location == Location::nodes ? node_numbers_ : edge_numbers_)
      .emplace(*this, location, 1, sizeof(Index), std::move(whole));
}

void MeshState::admit(DeviceContext& device) { balancer_.admit(device, part_count(device) == 1); }

double MeshState::moving_bytes() const {
  Index bytes = 0;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    bytes += parts_[part].lists->others.data().host().bytes();
    for (const MeshValues* array : arrays_) bytes += array->piece(part).host().bytes();
  }
  return static_cast<double>(bytes);
}

void MeshState::partition(const DeviceSelector& selector, const Demand& demand) {
  check_intact();
  for (const ReadyDevice& ready : selector.ready()) {
    DeviceContext& device = *ready.device;
    if (balancer_.admitted(device.number)) continue;
    if (!selector.expects_more() ||
        balancer_.is_worth_moving(moving_bytes() / device.memory.staging_rate()))
      admit(device);
  }
  divide(demand);
}

void MeshState::record(const LoadBalancer::TimedPass& timing) {
  balancer_.record(timing, moving_bytes() / LoadBalancer::host_copy_rate);
}

std::vector<MeshState::Cut> MeshState::cuts(const std::function<Index(double)>& border) const {
  const std::span<const double> shares = balancer_.shares();
  std::vector<Cut> cuts;
  double before = 0;
  Index begin = border(0);
  DeviceContext* last = nullptr;
  // The devices come first.
  for (std::size_t turn = 1; turn <= shares.size(); ++turn) {
    const std::size_t worker = turn % shares.size();
    if (shares[worker] == 0) continue;
    last = worker == 0 ? nullptr : context().devices.all()[worker - 1].get();
    const Index count = last == nullptr ? 1 : part_count(*last);
    for (Index part = 0; part < count; ++part) {
      before += shares[worker] / static_cast<double>(count);
      if (const Index end = border(before); end > begin)
        cuts.push_back({last, {std::exchange(begin, end), end}});
    }
  }
  if (cuts.empty()) cuts.push_back({last, {begin, begin}});
  cuts.back().range.end = border(1);
  return cuts;
}

Index MeshState::part_count(const DeviceContext& device) const {
  const auto found = part_counts_.find(&device);
  return found == part_counts_.end() ? 1 : found->second;
}

void MeshState::stream_through(DeviceContext& device, Index count) {
  const Index before = part_count(device);
  if (count <= before) return;
  part_counts_[&device] = count;
  if (before == 1) admit(device);
}

void MeshState::replace_parts(std::vector<Part> parts, bool keep) {
  GhostLists lists(context().devices, parts, neighbours_);
  std::vector<std::vector<std::unique_ptr<ArrayData>>> pieces;
  pieces.reserve(arrays_.size());
  for (const MeshValues* array : arrays_) pieces.push_back(array->pieces_for(parts, keep));
  for (std::size_t i = 0; i < arrays_.size(); ++i) arrays_[i]->replace(std::move(pieces[i]));
  parts_ = std::move(parts);
  ghost_lists_ = std::move(lists);
}

void MeshState::set_neighbours(std::vector<Neighbour> neighbours) {
  ghost_lists_ = GhostLists(context().devices, parts_, neighbours);
  neighbours_ = std::move(neighbours);
}

}  // namespace scfree::detail
