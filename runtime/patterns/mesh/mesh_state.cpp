#include "patterns/mesh/mesh_state.hpp"

#include <algorithm>

namespace scfree::detail {

MeshState::MeshState(Machine& machine, Index nodes)
    : machine_(&machine),
      nodes_(nodes),
      shares_(machine.cpu_slots() > 0, machine.settings().scheduler),
      rollbacks_(machine.history().rollbacks()) {
  if (!machine.devices_required()) return;
  for (const auto& accelerator : machine.accelerators()) {
    if (!accelerator->is_lost) admit(*accelerator);
  }
}

void MeshState::follow_losses() {
  const Index rollbacks = machine_->history().rollbacks();
  if (rollbacks == rollbacks_) return;
  for (const auto& accelerator : machine_->accelerators()) {
    if (accelerator->is_lost) shares_.dismiss(worker_number(accelerator.get()));
  }
  for (MeshValues* array : arrays_) array->outdate_ghosts();
  rebuild();
  rollbacks_ = rollbacks;
}

bool MeshState::is_on_devices() const {
  return std::ranges::any_of(parts_, [](const Part& part) { return part.accelerator != nullptr; });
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

void MeshState::check_intact() const {
  if (!intact_) throw Error("these particles were lost when connecting them failed; make new ones");
}

std::size_t MeshState::worker_number(const DeviceContext* accelerator) const {
  if (accelerator == nullptr) return 0;
  const auto all = machine_->accelerators();
  return 1 +
         (std::ranges::find(all, accelerator, &std::unique_ptr<DeviceContext>::get) - all.begin());
}

/// A device that streams is no faster than its bus, and so about as fast as the CPU.
void MeshState::admit(DeviceContext& accelerator) {
  const Device& device = accelerator.device;
  shares_.admit(worker_number(&accelerator), !device.capabilities().unified_memory &&
                                                 device.path() == Path::discrete &&
                                                 part_count(accelerator) == 1);
}

double MeshState::bytes() const {
  Index bytes = 0;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    bytes += parts_[part].lists->others.data().host().bytes();
    for (const MeshValues* array : arrays_) bytes += array->piece(part).host().bytes();
  }
  return static_cast<double>(bytes);
}

void MeshState::prepare(std::span<const ReadyDevice> recruits, bool must_use,
                        const Demand& demand) {
  check_intact();
  for (const ReadyDevice& recruit : recruits) {
    DeviceContext& accelerator = *recruit.accelerator;
    if (shares_.admitted(worker_number(&accelerator))) continue;
    if (must_use || seconds_ >= bytes() / accelerator.memory.staging_rate()) admit(accelerator);
  }
  divide(demand);
}

void MeshState::record(const std::string& loop, std::span<const Shares::TimingSample> laps,
                       double seconds) {
  // A move copies everything on one thread, and starts every loop cold.
  constexpr double copying_rate = 1e9;
  constexpr double starting_cold = 5e-3;
  seconds_ += seconds;
  shares_.record(loop, laps, seconds, starting_cold + bytes() / copying_rate);
}

std::vector<MeshState::Cut> MeshState::cuts(const std::function<Index(double)>& border) const {
  const std::span<const double> shares = shares_.wanted();
  std::vector<Cut> cuts;
  double before = 0;
  Index begin = border(0);
  DeviceContext* last = nullptr;
  // The devices come first.
  for (std::size_t turn = 1; turn <= shares.size(); ++turn) {
    const std::size_t worker = turn % shares.size();
    if (shares[worker] == 0) continue;
    last = worker == 0 ? nullptr : machine_->accelerators()[worker - 1].get();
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

Index MeshState::part_count(const DeviceContext& accelerator) const {
  const auto found = part_counts_.find(&accelerator);
  return found == part_counts_.end() ? 1 : found->second;
}

void MeshState::stream_through(DeviceContext& accelerator, Index count) {
  const Index before = part_count(accelerator);
  if (count <= before) return;
  part_counts_[&accelerator] = count;
  if (before == 1) admit(accelerator);
}

void MeshState::replace_parts(std::vector<Part> parts, bool keep) {
  GhostLists routes(*machine_, parts, neighbours_);
  std::vector<std::vector<std::unique_ptr<ArrayData>>> pieces;
  pieces.reserve(arrays_.size());
  for (const MeshValues* array : arrays_) pieces.push_back(array->pieces_for(parts, keep));
  for (std::size_t i = 0; i < arrays_.size(); ++i) arrays_[i]->replace(std::move(pieces[i]));
  parts_ = std::move(parts);
  routes_ = std::move(routes);
}

}  // namespace scfree::detail
