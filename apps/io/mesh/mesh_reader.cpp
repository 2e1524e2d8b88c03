#include "io/mesh/mesh_reader.hpp"

#include <utility>

#include "io/file/compression.hpp"
#include "io/mesh/mesh_formats.hpp"

namespace scfree::io {
namespace {

/// Gmsh passes over text outside its sections, so a title may come first.
bool is_gmsh(const TextFile& text) {
  LineScanner scanner(text);
  for (int line = 0; line <= max_title_lines && scanner.next_line(); ++line) {
    if (scanner.rest().starts_with(line == 0 ? "$" : "$MeshFormat")) return true;
  }
  return false;
}

bool is_binary_gmsh(std::string_view head) {
  const std::size_t format = head.find("$MeshFormat");
  if (format == head.npos) return false;
  head.remove_prefix(format);
  take_word(head);
  take_word(head);  // The version.
  return take_word(head) == "1";
}

MeshFile read_any_format(InputFile file, const std::string& encoding) {
  const std::string head = file.peek(0, 4096);
  if (head.starts_with("\x89HDF")) {
    file.fail("this is an HDF5 file, such as CGNS or MED; convert it to SU2 or Gmsh");
  }
  if (head.starts_with("(0 \"") || head.starts_with("(1 \"")) {
    file.fail(
        R"(this is an ANSYS Fluent mesh; convert it to SU2 or Gmsh. meshio writes one for a name )"
        R"(that ends in .msh, unless it is given file_format="gmsh" or "gmsh22")");
  }
  if (is_binary_gmsh(head)) return read_gmsh({std::move(file)}, encoding);
  const TextFile text = decode_text(std::move(file), encoding, "convert the mesh to SU2 or Gmsh");
  return is_gmsh(text) ? read_gmsh(text) : read_su2(text);
}

}  // namespace

MeshFile read_mesh(const std::filesystem::path& path, const std::string& encoding) {
  MeshFile file = read_any_format(open_unpacked(path), encoding);
  // SU2 pairs periodic markers in its configuration, so that the mesh has only their names.
  for (const Marker& marker : file.mesh.markers) {
    if (lower_case(marker.name).find("periodic") == std::string::npos) continue;
    file.omissions.push_back({"periodic", fmt::format("a marker called {}", quote(marker.name))});
    break;
  }
  return file;
}

}  // namespace scfree::io
