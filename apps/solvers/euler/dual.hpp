// The control volumes of edge-based finite volumes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/mesh/cell_mesh.hpp"

namespace scfree::euler {

/// The median dual of a mesh, whose nodes are the mesh's points. Vectors have `dimensions`
/// components each. The area vectors that leave a node, its two boundary ones too, sum to zero.
struct Dual {
  int dimensions = 2;
  std::vector<double> points;
  std::vector<int> ends;        ///< Two for each edge, the lower first; edges are in that order.
  std::vector<double> normals;  ///< Each edge's area vector, from its first end to its second.
  /// Positive, or exactly 0 for a point in no cell, which has no edges and no areas either.
  std::vector<double> volumes;
  std::vector<double> wall_areas;       ///< Each node's summed area vector out of the fluid.
  std::vector<double> far_field_areas;  ///< The same for the rest of the boundary.
  double volume = 0;

  Index node_count() const { return std::ssize(volumes); }
  Index edge_count() const { return std::ssize(ends) / 2; }
};

/// The boundary is the faces that belong to one cell. Those of the markers named in `walls` are
/// walls, and the others far field. The result has the same bits on any number of threads.
///
/// Throws `InputError` for an unknown marker, a cell that has no volume or repeats a point, a face
/// of more than two cells, cells that are tangled, and a seam: far field that lies against another
/// part of the boundary. Unless it `ignores_stray_faces`, it also throws for a wall's face between
/// two cells, and for any marker's face that no cell has.
Dual median_dual(const io::CellMesh& mesh, std::span<const std::string> walls, int threads,
                 bool ignores_stray_faces = false);

/// Merges the coincident points on the two sides of each seam into the first of them. The sides of
/// a thin wall stay apart. Throws as `median_dual` does for markers' names and for cells.
void close_seams(io::CellMesh& mesh, std::span<const std::string> walls, int threads);

}  // namespace scfree::euler
