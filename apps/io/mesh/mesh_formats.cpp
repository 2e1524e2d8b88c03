#include "io/mesh/mesh_formats.hpp"

#include <vector>

namespace scfree::io {

Cells& MarkersByName::faces_of(std::string_view name, CellMesh& mesh) {
  const auto [place, is_new] = places_.emplace(name, mesh.markers.size());
  if (is_new) mesh.markers.push_back({std::string(name), {}});
  return mesh.markers[place->second].faces;
}

void keep_corners(CellMesh& mesh) {
  std::vector<int> heirs(mesh.point_count(), -1);
  for (const int corner : mesh.cells.corners) heirs[corner] = corner;
  for (const Marker& marker : mesh.markers) {
    for (const int corner : marker.faces.corners) heirs[corner] = corner;
  }
  merge_points(mesh, heirs);
}

}  // namespace scfree::io
