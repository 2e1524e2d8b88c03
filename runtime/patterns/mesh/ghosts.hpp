// Brings each part the rows of its ghosts. They pass through the array's post on the host.
#pragma once

#include <span>
#include <vector>

#include "patterns/mesh/mesh_values.hpp"

namespace scfree::detail {

/// Which rows go where, for one division of a rank's nodes.
struct GhostLists {
  GhostLists() = default;
  GhostLists(const Machine& machine, std::span<const Part> parts,
             std::span<const Neighbour> neighbours);

  Index received = 0;
  Index post_rows = 0;
  std::vector<Values<int>> exports;  ///< By part: its rows that anyone else needs.
  /// Rows of the post.
  std::vector<std::vector<int>> to_parts;
  std::vector<std::vector<int>> to_neighbours;
};

/// Brings the ghosts of some arrays up to date, while the blocks that need none are computed.
class GhostExchange {
 public:
  /// Collects what the parts export of those of `arrays` that have changed.
  GhostExchange(MeshState& mesh, std::span<MeshValues* const> arrays);
  GhostExchange(const GhostExchange&) = delete;
  GhostExchange& operator=(const GhostExchange&) = delete;
  /// Waits for its messages.
  ~GhostExchange();

  /// Holds an agreement and begins the messages, if the ranks need any.
  void start(Index call_signature);
  /// Whether every part has its ghosts on the host. Never blocks.
  bool try_finish();
  void finish();

 private:
  struct Message {
    int rank;
    std::vector<std::byte> bytes;
  };

  void collect(MeshValues& array);
  void deliver(MeshValues& array) const;

  MeshState* mesh_;
  std::vector<MeshValues*> stale_;
  std::vector<MeshValues*> travelling_;  // Those of them that pass between ranks.
  std::vector<Message> messages_;
  double started_ = 0;
  bool in_flight_ = false;
};

}  // namespace scfree::detail
