// Particles on their way to another part, perhaps of another rank.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "patterns/mesh/mesh_state.hpp"
#include "patterns/particles/cell_grid.hpp"

namespace scfree::detail {

/// The rows of some particles in every array of their mesh, the first of which holds their spots.
class MigrationBuffer {
 public:
  /// The rank or part that a spot belongs to.
  using Address = std::function<std::size_t(const Spot&)>;

  explicit MigrationBuffer(MeshState& mesh);

  /// Takes the first `count` of `rows` from a part.
  void pack(std::size_t part, const Values<int>& rows, Index count, const Address& rank_of);
  /// Collective. Returns how many particles have arrived for each part.
  std::vector<Index> send(const Address& part_of, std::size_t part_count);
  /// Puts those of `part` in its rows from `first_row` on.
  void unpack(std::size_t part, Index first_row) const;

 private:
  using Bytes = std::vector<std::byte>;

  MeshState* mesh_;
  std::span<MeshValues* const> arrays_;
  Index particle_bytes_ = 0;
  std::vector<std::vector<Bytes>> packed_;             // By rank and array.
  std::vector<Bytes> arrived_;                         // By rank: one array after another.
  std::vector<std::vector<std::vector<int>>> sorted_;  // By part and rank: rows of those.
};

}  // namespace scfree::detail
