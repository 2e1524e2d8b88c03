#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "patterns/mesh/mesh_state.hpp"
#include "patterns/particles/migration_buffer.hpp"
#include "patterns/particles/search.hpp"

namespace scfree::detail {

/// Particles, sorted by cell. Ranks and parts own ranges of layers, and their ghosts are the layers
/// next to those. They act on the shares only when they connect.
class ParticleMesh final : public MeshState {
 public:
  ParticleMesh(Context& context, Index count);

  /// Collective.
  void connect(const MeshValues& position, double radius, const std::array<double, 3>& box);

  void check_intact() const override;

  /// Any call may move every array's rows, so all are kept as one. The lists are not kept, but made
  /// again from the spots.
  std::vector<DataUse> checkpointed(std::vector<DataUse> uses) override;
  Index bytes() const override;
  void fetch_all() override;
  void save(int threads) override;
  void restore() override;

 private:
  /// What is kept beside a part.
  struct PartCells {
    Region region;
    std::vector<Index> layer_starts{0};
    int width = 0;                                       // That its lists are laid out for.
    std::map<Index, std::unique_ptr<ArrayData>> spares;  // By the bytes of a row.
  };

  /// What the last `connect` was asked for.
  struct Connection {
    double radius = 0;
    std::array<double, 3> box{};
    bool doubles = false;
  };

  /// What `save` keeps beside the arrays.
  struct Saved {
    Index rows = 0;
    std::optional<Connection> connection;
    bool intact = true;
  };

  void rebuild() override;

  DeviceContext* first_worker() const;
  void gather_in_one_part(Index rows);
  void arrange(const Connection& connection, const MeshValues* position);
  Range layers_of(int rank) const;
  int rank_of(Index layer) const;
  std::vector<Cut> choose_cuts(double radius, const std::array<double, 3>& box);
  std::unique_ptr<Search> search(std::size_t part, bool on_cpu);
  Index locate(std::size_t part, const Positions& positions, bool on_cpu);
  void pack_leavers(MigrationBuffer& migrants, const Connection& connection,
                    const MeshValues* position, bool all);
  void start_afresh(const std::vector<Cut>& cuts);
  void reserve(std::size_t part, Index rows, Index kept);
  void sort(std::size_t part, Index rows);
  void find_ghosts();
  void index_ghosts(std::size_t part);
  void list(std::size_t part);

  std::vector<double> before_ranks_;  // The share of the layers.
  std::optional<MeshValues> spots_;
  std::optional<Connection> connection_;  // Unless the spots have changed since.
  Saved saved_;
  bool intact_ = true;
  CellGrid grid_;
  bool doubles_ = false;
  int width_ = 0;       // Rows of the lists for each slice,
  int even_width_ = 0;  // and what they would be at an even density.
  std::vector<Cut> cuts_;
  std::vector<PartCells> part_cells_;
};

}  // namespace scfree::detail
