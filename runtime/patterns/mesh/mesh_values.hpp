#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <scfree/detail/untyped_mesh.hpp>

#include "engine/context.hpp"
#include "patterns/mesh/part.hpp"
#include "recovery/saved_rows.hpp"

namespace scfree::detail {

/// A rank's rows of an array of a mesh, as one piece for each part. A piece of nodes has a row for
/// each. A piece of edges has one for each diagonal of the lists, with the ELL rows' values column
/// by column.
class MeshValues final : public UserData {
 public:
  /// Zeros, or for a mesh of one part the rows of `whole`.
  MeshValues(MeshState& mesh, Location location, int columns, std::size_t value_bytes,
             std::unique_ptr<ArrayData> whole = nullptr);
  ~MeshValues() override;

  MeshState& mesh() const { return *mesh_; }
  Location location() const { return location_; }
  int columns() const { return columns_; }
  Index value_bytes() const { return value_bytes_; }
  /// Of one node or edge.
  Index row_bytes() const { return columns_ * value_bytes_; }

  ArrayData& piece(std::size_t part) const { return *pieces_[part]; }
  /// The rows of that piece, but for ghosts and room to spare.
  Range own_rows(std::size_t part) const { return own_rows(part_at(part)); }
  /// Puts `other` in the place of a piece, and returns that.
  std::unique_ptr<ArrayData> exchange(std::size_t part, std::unique_ptr<ArrayData> other);
  /// The pieces that it would have if the mesh had `parts`. With `keep` they have its rows.
  std::vector<std::unique_ptr<ArrayData>> pieces_for(std::span<const Part> parts, bool keep) const;
  void replace(std::vector<std::unique_ptr<ArrayData>> pieces);

  Index bytes() const override;
  void fetch_all() override;
  /// The copy is in the rank's numbering, and so suits any parts. Without one, nothing is restored.
  void save(int threads) override;
  void restore() override;

  /// Both are collective, and use the caller's numbering.
  void assign(const void* values, Index value_count);
  void gather(const std::function<void*(Index)>& allocate) const;

  /// The values at some `places` of a part, which are not none: nodes, or entries of its lists.
  std::vector<std::byte> rows_at(std::size_t part, std::span<const Index> places) const;

  /// Copies of its rows on other parts and ranks.
  struct Ghosts {
    bool ranks_current = true;  ///< Equal on every rank.
    bool parts_current = true;
    std::vector<std::byte>
        buffer;  ///< What other ranks sent, and then what this one's parts export.
  };
  Ghosts& ghosts() { return ghosts_; }
  /// Every rank calls this when rows may change on any.
  void outdate_ghosts() { ghosts_.ranks_current = ghosts_.parts_current = false; }

 private:
  const Part& part_at(std::size_t part) const;
  Range own_rows(const Part& part) const;
  Range rank_rows(const Part& part) const;
  Index piece_row_bytes() const;
  template <class Visitor>
  void visit_rows(std::size_t part, Range rows, const Visitor& visit) const;
  void copy_row(const std::byte* from, Index from_stride, std::byte* to, Index to_stride) const;

  MeshState* mesh_;
  Location location_;
  int columns_;
  Index value_bytes_;
  std::vector<std::unique_ptr<ArrayData>> pieces_;
  Ghosts ghosts_;
  SavedRows saved_;
};

}  // namespace scfree::detail
