#include "patterns/mesh/ghosts.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "engine/utility_kernels.hpp"
#include "patterns/mesh/mesh_state.hpp"

namespace scfree::detail {

GhostLists::GhostLists(const Machine& machine, std::span<const Part> parts,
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
  post_rows = received + std::ssize(exported);

  const auto in_post = [&](std::vector<int> nodes) {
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
    std::ranges::transform(own, exports.emplace_back(machine, std::ssize(own)).write().begin(),
                           [&](int node) { return node - static_cast<int>(part.nodes.begin); });
    to_parts.push_back(in_post(part.ghosts));
  }
  for (const Neighbour& neighbour : neighbours) to_neighbours.push_back(in_post(neighbour.sent));
}

GhostExchange::GhostExchange(MeshState& mesh, std::span<MeshValues* const> arrays) : mesh_(&mesh) {
  for (MeshValues* array : arrays) {
    if (array->ghosts().parts_current || std::ranges::count(stale_, array) > 0) continue;
    stale_.push_back(array);
    collect(*array);
  }
}

GhostExchange::~GhostExchange() {
  for (Backoff backoff(0); in_flight_ && !mesh_->machine().ranks().delivered();) backoff.wait();
}

void GhostExchange::collect(MeshValues& array) {
  const GhostLists& routes = mesh_->routes();
  const Index row_bytes = array.row_bytes();
  std::vector<std::byte>& post = array.ghosts().post;
  post.resize(routes.post_rows * row_bytes);
  Index row = routes.received;
  for (std::size_t part = 0; part < routes.exports.size(); ++part) {
    const Values<int>& exports = routes.exports[part];
    fetch_rows(mesh_->machine(), mesh_->parts()[part].accelerator,
               {&array.piece(part), array.own_rows(part)}, exports.data(), exports.size(),
               post.data() + row * row_bytes);
    row += exports.size();
  }

  if (array.ghosts().ranks_current || mesh_->machine().ranks().size() == 1) return;
  travelling_.push_back(&array);
  for (std::size_t neighbour = 0; neighbour < routes.to_neighbours.size(); ++neighbour) {
    const std::vector<int>& rows = routes.to_neighbours[neighbour];
    messages_.push_back(
        {mesh_->neighbours()[neighbour].rank, std::vector<std::byte>(rows.size() * row_bytes)});
    copy_rows(post.data(), rows, row_bytes, messages_.back().bytes.data());
  }
}

void GhostExchange::start(Index call_signature) {
  if (travelling_.empty()) return;
  Ranks& ranks = mesh_->machine().ranks();
  for (const MeshValues* array : travelling_)
    call_signature = signature_of({call_signature, array->row_bytes()});
  ranks.together([] {}, call_signature);
  started_ = now();
  in_flight_ = true;
  for (MeshValues* array : travelling_) {
    std::span<std::byte> rest = array->ghosts().post;
    for (const Neighbour& neighbour : mesh_->neighbours()) {
      const Index bytes = neighbour.received * array->row_bytes();
      ranks.start_receive(neighbour.rank, rest.first(bytes));
      rest = rest.subspan(bytes);
    }
    array->ghosts().ranks_current = true;
  }
  for (const Message& message : messages_) ranks.start_send(message.rank, message.bytes);
}

void GhostExchange::deliver(MeshValues& array) const {
  for (std::size_t part = 0; part < mesh_->parts().size(); ++part) {
    const Range rows = mesh_->parts()[part].ghost_rows();
    if (rows.empty()) continue;
    array.piece(part).invalidate(rows);
    copy_rows(array.ghosts().post.data(), mesh_->routes().to_parts[part], array.row_bytes(),
              array.piece(part).host().row(rows.begin));
  }
  array.ghosts().parts_current = true;
}

bool GhostExchange::try_finish() {
  if (in_flight_) {
    if (!mesh_->machine().ranks().delivered()) return false;
    in_flight_ = false;
    Index bytes = 0;
    for (const Message& message : messages_) bytes += std::ssize(message.bytes);
    mesh_->machine().trace().add_message("ghosts", started_, bytes);
  }
  for (MeshValues* array : std::exchange(stale_, {})) deliver(*array);
  return true;
}

void GhostExchange::finish() {
  for (Backoff backoff(1e-3); !try_finish();) backoff.wait();
}

}  // namespace scfree::detail
