#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "io/mesh/mesh_reader.hpp"
#include "io/text/line_scanner.hpp"

namespace scfree::io {

MeshFile read_su2(const TextFile& text);
/// `name_encoding` is that of the names in a file that `text` has not decoded, or empty for UTF-8.
MeshFile read_gmsh(const TextFile& text, const std::string& name_encoding = "");

/// It goes on from "prisms" or "pyramids".
constexpr std::string_view unsupported_cells =
    "are not supported; mesh with tetrahedra or hexahedra only";

class MarkersByName {
 public:
  /// The faces of the marker called `name`, which is added to `mesh` if it is new.
  Cells& faces_of(std::string_view name, CellMesh& mesh);

 private:
  std::map<std::string, std::size_t, std::less<>> places_;
};

/// Removes the points that are no corner of a cell or a face, as a higher-order mesh has many.
void keep_corners(CellMesh& mesh);

}  // namespace scfree::io
