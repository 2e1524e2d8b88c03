#include "io/mesh/cell_mesh.hpp"

namespace scfree::io {

void merge_points(CellMesh& mesh, std::span<const int> heirs) {
  std::vector<int> places(heirs.size());
  int kept = 0;
  for (int point = 0; point < std::ssize(heirs); ++point) {
    if (heirs[point] != point) continue;
    for (Index axis = 0; axis < mesh.dimensions; ++axis) {
      mesh.points[Index{kept} * mesh.dimensions + axis] =
          mesh.points[Index{point} * mesh.dimensions + axis];
    }
    places[point] = kept++;
  }
  mesh.points.resize(Index{kept} * mesh.dimensions);
  const auto renumber = [&](Cells& cells) {
    for (int& corner : cells.corners) corner = places[heirs[corner]];
  };
  renumber(mesh.cells);
  for (Marker& marker : mesh.markers) renumber(marker.faces);
}

}  // namespace scfree::io
