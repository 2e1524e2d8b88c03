#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "patterns/irregular/mesh_state.hpp"
#include "patterns/irregular/particles/parcels.hpp"
#include "patterns/irregular/particles/search.hpp"

namespace scfree::detail {

/// Particles, sorted by cell. Ranks and parts own ranges of layers, and their ghosts are the layers
/// next to those. They act on the shares only when they connect.
class ParticleMesh final : public MeshState {
 public:
  ParticleMesh(std::shared_ptr<Machine> machine, Index count);

  /// Collective, within `Ranks::together`.
  void connect(const MeshValues& position, double radius, const std::array<double, 3>& box);

 private:
  /// What is kept beside a part.
  struct Slab {
    Region region;
    std::vector<Index> layer_starts{0};
    int width = 0;                                       // That its lists are laid out for.
    std::map<Index, std::unique_ptr<ArrayData>> spares;  // By the bytes of a row.
  };

  void divide(const Demand& /*demand*/) override {}

  Range layers_of(int rank) const;
  int rank_of(Index layer) const;
  std::vector<Cut> choose_cuts(double radius, const std::array<double, 3>& box);
  std::unique_ptr<Search> search(std::size_t part, bool on_cpu);
  void pack_leavers(Parcels& parcels, const Positions& positions, const MeshValues& position,
                    bool all);
  void start_afresh(const std::vector<Cut>& cuts);
  void reserve(std::size_t part, Index rows, Index kept);
  void sort(std::size_t part, Index rows);
  void find_ghosts();
  void index_ghosts(std::size_t part);
  void list(std::size_t part);

  std::optional<MeshValues> spots_;
  CellGrid grid_;
  bool doubles_ = false;
  int width_ = 0;       // Rows of the lists for each slice,
  int even_width_ = 0;  // and what they would be at an even density.
  std::vector<Cut> cuts_;
  std::vector<Slab> slabs_;
};

}  // namespace scfree::detail
