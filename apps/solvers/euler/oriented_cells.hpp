// A mesh's cells, checked and indexed, with their parts of the median dual.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "solvers/euler/cell_geometry.hpp"

namespace scfree::euler {

/// One cell. Its corners are measured from the first, so that a distant origin costs no digits.
struct Cell {
  /// `orientation` is 1 for a cell of positive volume, and -1 for its mirror image.
  Cell(const io::CellMesh& mesh, io::Shape shape, const int* first_point, int orientation);

  Vector centre_of(const Face& face) const;
  /// The part of the dual face that lies between the cell's centre and the side of `face` that
  /// starts at `place`, as an area vector along that side. In 2-D a face is its own only side.
  Vector dual_area(const Face& face, int place) const;
  /// The outward area vector of the part of `face` that belongs to its corner at `place`.
  Vector boundary_area(const Face& face, int place) const;
  /// A warped face counts as the bilinear surface through its corners.
  double volume() const;

  std::span<const int> points;
  std::span<const Face> faces;
  double sign;
  std::array<Vector, 8> corners;
  Vector centre{};
};

/// The sides that `Cell::dual_area` takes.
inline int side_count(const Face& face) { return face.size == 2 ? 1 : face.size; }

/// Such as "(0.5, 1)", for messages: files number their points in different ways.
std::string position_of(const io::CellMesh& mesh, int point);

class OrientedCells {
 public:
  /// `mesh` must outlive this. Throws `InputError` if it has no cells, or for the first cell that
  /// has the wrong dimensions, a missing or repeated point, or no volume.
  OrientedCells(const io::CellMesh& mesh, int threads);

  Cell operator[](int cell) const {
    return {mesh_, mesh_.cells.shapes[cell], &mesh_.cells.corners[starts_[cell]], signs_[cell]};
  }

  /// The cells that have `point` as a corner, in ascending order.
  std::span<const int> around(int point) const {
    return {around_.data() + around_starts_[point], around_.data() + around_starts_[point + 1]};
  }

 private:
  void orient(int cell);
  void index_by_point();

  const io::CellMesh& mesh_;
  std::vector<Index> starts_;
  std::vector<std::int8_t> signs_;
  std::vector<Index> around_starts_;
  std::vector<int> around_;
};

}  // namespace scfree::euler
