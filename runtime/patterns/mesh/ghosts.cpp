#include "patterns/mesh/ghosts.hpp"

#include <algorithm>

#include "engine/utility_kernels.hpp"
#include "patterns/mesh/mesh_state.hpp"

namespace scfree::detail {

GhostLists::GhostLists(const DevicePool& devices, std::span<const Part> parts,
                       std::span<const Neighbour> neighbours) {
  const auto owned = static_cast<int>(parts.back().nodes.end);
  std::vector<int> exported;
  for (const Part& part : parts)
    std::ranges::copy_if(part.ghosts, std::back_inserter(exported),
                         [&](int node) { return node < owned; });
  for (const Neighbour& neighbour : neighbours) {
    exported.insert(exported.end(), neighbour.sent.begin(), neighbour.sent.end());
    received += neighbour.received;
  }
  std::ranges::sort(exported);
  exported.erase(std::unique(exported.begin(), exported.end()), exported.end());
  buffer_rows = received + std::ssize(exported);

  const auto in_buffer = [&](std::vector<int> nodes) {
    for (int& node : nodes) {
      node = node >= owned ? node - owned
                           : static_cast<int>(received + (std::ranges::lower_bound(exported, node) -
                                                          exported.begin()));
    }
    return nodes;
  };
  for (const Part& part : parts) {
    const std::span own(std::ranges::lower_bound(exported, part.nodes.begin),
                        std::ranges::lower_bound(exported, part.nodes.end));
    std::ranges::transform(own, exports.emplace_back(devices, std::ssize(own)).write().begin(),
                           [&](int node) { return node - static_cast<int>(part.nodes.begin); });
    to_parts.push_back(in_buffer(part.ghosts));
  }
  for (const Neighbour& neighbour : neighbours) to_neighbours.push_back(in_buffer(neighbour.sent));
}

void pack_exports(MeshState& mesh, std::span<MeshValues* const> arrays) {
  const GhostLists& lists = mesh.ghost_lists();
  for (MeshValues* array : arrays) {
    if (array->ghosts().parts_current) continue;
    std::vector<std::byte>& buffer = array->ghosts().buffer;
    buffer.resize(lists.buffer_rows * array->row_bytes());
    Index row = lists.received;
    for (std::size_t part = 0; part < lists.exports.size(); ++part) {
      const Values<int>& exports = lists.exports[part];
      fetch_rows(mesh.context(), mesh.parts()[part].device,
                 {&array->piece(part), array->own_rows(part)}, exports.data(), exports.size(),
                 buffer.data() + row * array->row_bytes());
      row += exports.size();
    }
  }
}

HaloPlan plan_ghosts(const MeshState& mesh, std::span<MeshValues* const> arrays) {
  const GhostLists& lists = mesh.ghost_lists();
  HaloPlan plan{"ghosts"};
  for (MeshValues* array : arrays) {
    MeshValues::Ghosts& ghosts = array->ghosts();
    if (std::exchange(ghosts.parts_current, true)) continue;
    const HostRows buffer{ghosts.buffer.data(), {0, lists.buffer_rows}, array->row_bytes()};
    for (std::size_t part = 0; part < mesh.parts().size(); ++part) {
      const Range rows = mesh.parts()[part].ghost_rows();
      ArrayData& piece = array->piece(part);
      if (!rows.empty())
        plan.copies.push_back({{buffer, lists.to_parts[part]}, {piece.host().part(rows), &piece}});
    }
    if (std::exchange(ghosts.ranks_current, true)) continue;
    Range received;
    for (std::size_t i = 0; i < mesh.neighbours().size(); ++i) {
      const Neighbour& neighbour = mesh.neighbours()[i];
      received = {received.end, received.end + neighbour.received};
      if (!received.empty()) plan.receives.push_back({neighbour.rank, {buffer.part(received)}});
      if (!neighbour.sent.empty())
        plan.sends.push_back({neighbour.rank, {buffer, lists.to_neighbours[i]}});
    }
  }
  return plan;
}

}  // namespace scfree::detail
