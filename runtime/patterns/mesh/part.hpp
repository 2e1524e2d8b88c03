#pragma once

#include <memory>
#include <vector>

#include "patterns/mesh/lists.hpp"

namespace scfree::detail {

/// Some of a rank's nodes, with all their edges: what one worker runs at a time. A rank numbers its
/// own nodes from 0, part by part, and then its ghosts. A part numbers its own likewise.
struct Part {
  Range own_rows() const { return {0, nodes.size()}; }
  Range ghost_rows() const { return {nodes.size(), nodes.size() + std::ssize(ghosts)}; }

  DeviceContext* device = nullptr;  ///< Null for the CPU.
  double share = 1;                 ///< Of the rank's work.
  Range nodes{};                    ///< In the rank's numbering,
  std::vector<int> ghosts{};        ///< as are these.
  Index capacity = 0;               ///< The rows of each array of nodes.
  Range list_diagonals{};           ///< Among the rank's; they are the rows of arrays of edges.
  Index edges = 0;                  ///< Those whose last node it has.
  std::shared_ptr<Lists> lists = std::make_shared<Lists>();
};

/// Another rank, which needs some of this one's nodes or has some of its ghosts.
struct Neighbour {
  int rank = 0;
  std::vector<int> sent;
  Index received = 0;  ///< Ghosts are in the order of the neighbours.
};

}  // namespace scfree::detail
