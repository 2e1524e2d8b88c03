// Which of a mesh's outer faces are walls, and whether the rest can be far field.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "solvers/euler/oriented_cells.hpp"
#include "solvers/euler/seams.hpp"

namespace scfree::euler {

/// A face's points in ascending order, and then -1 for each that it lacks.
using FaceKey = std::array<int, 4>;

inline FaceKey key_of(const Face& face) {
  FaceKey key{-1, -1, -1, -1};
  for (int place = 0; place < face.size; ++place) {
    key[place] = face.corners[place];
    for (int i = place; i > 0 && key[i] < key[i - 1]; --i) std::swap(key[i], key[i - 1]);
  }
  return key;
}

/// Such as "the face between (0, 0) (1, 0)".
std::string describe(const io::CellMesh& mesh, const FaceKey& key);

struct CellFace {
  FaceKey key;
  int cell;
  std::uint8_t place;  ///< Among the cell's faces.
  bool side;           ///< Which side of the face the cell is on.
  bool is_wall = false;
  int marker = -1;  ///< One of those that have it.
};

/// The faces that belong to one cell.
class Boundary {
 public:
  /// `faces` are in order of their keys. `mesh` and `cells` must outlive this.
  Boundary(const io::CellMesh& mesh, const OrientedCells& cells, std::vector<CellFace> faces);

  /// Makes walls of the markers named in `walls`. Throws `InputError` for an unknown name and,
  /// unless it `ignores_stray_faces`, for a wall's face between two cells or any marker's face that
  /// no cell has.
  void mark(std::span<const std::string> walls, bool ignores_stray_faces);

  /// Throws `InputError` if far field lies against another part of the boundary.
  void check_seams() const;
  /// What `io::merge_points` needs to close the seams whose sides have coincident points.
  std::vector<int> heirs_across_seams() const;

  std::span<const CellFace> faces() const { return faces_; }

 private:
  void check_stray(const io::Marker& marker, const FaceKey& key, bool is_wall) const;
  std::vector<BoundaryFace> geometry() const;
  std::string name_side(int face) const;

  const io::CellMesh& mesh_;
  const OrientedCells& cells_;
  std::vector<CellFace> faces_;
};

}  // namespace scfree::euler
