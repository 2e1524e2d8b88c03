// Places inside a mesh where its boundary lies against itself.
#pragma once

#include <span>
#include <vector>

#include "solvers/euler/cell_geometry.hpp"

namespace scfree::euler {

struct BoundaryFace {
  Face points;
  Vector area;   ///< Out of the fluid.
  double reach;  ///< Whatever is nearer to it than this touches it.
  bool is_wall;
};

/// The centre of `far_field` lies on `other`. Both are places among the boundary's faces.
struct Contact {
  int far_field;
  int other;
};

/// One contact for each far-field face that has any, in their order. Two walls may touch: they are
/// the sides of a plate.
std::vector<Contact> find_contacts(const io::CellMesh& mesh,
                                   std::span<const BoundaryFace> boundary);

/// For each corner of `face`, the point of `other` in the same place; empty if one has none.
std::vector<int> twin_points(const io::CellMesh& mesh, const BoundaryFace& face,
                             const BoundaryFace& other);

}  // namespace scfree::euler
