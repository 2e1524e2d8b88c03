#include "io/irregular/mesh_reader.hpp"

#include <string>
#include <utility>

#include "io/compression.hpp"
#include "io/irregular/mesh_formats.hpp"

namespace scfree::io {
namespace {

/// Gmsh passes over text outside its sections, so a title may come first.
bool is_gmsh(const TextFile& text) {
  LineScanner scanner(text);
  for (int line = 0; line <= most_title_lines && scanner.next_line(); ++line) {
    if (scanner.rest().starts_with(line == 0 ? "$" : "$MeshFormat")) return true;
  }
  return false;
}

}  // namespace

Cells& faces_of_marker(CellMesh& mesh, std::string_view name) {
  std::string spelled = valid_utf8(name);
  for (Marker& marker : mesh.markers) {
    if (marker.name == spelled) return marker.faces;
  }
  mesh.markers.push_back({std::move(spelled), {}});
  return mesh.markers.back().faces;
}

void refuse_cells(const LineScanner& scanner, std::string_view kind) {
  scanner.fail("{} are not supported; mesh with tetrahedra or hexahedra only", kind);
}

CellMesh read_mesh(const std::filesystem::path& path) {
  InputFile file = open_unpacked(path);
  const std::string head = file.peek(0, 16);
  if (head.starts_with("\x89HDF")) {
    file.fail("this is an HDF5 file, such as CGNS or MED; convert it to SU2 or Gmsh ASCII");
  }
  const TextFile text =
      decode_text(std::move(file), "",
                  head.starts_with("$MeshFormat")
                      ? "binary Gmsh files are not supported, so save the mesh as ASCII"
                      : "convert the mesh to SU2 or Gmsh ASCII");
  return is_gmsh(text) ? read_gmsh(text) : read_su2(text);
}

}  // namespace scfree::io
