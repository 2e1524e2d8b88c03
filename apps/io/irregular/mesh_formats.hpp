#pragma once

#include <string_view>

#include "io/irregular/cell_mesh.hpp"
#include "io/irregular/line_scanner.hpp"

namespace scfree::io {

CellMesh read_su2(const TextFile& text);
CellMesh read_gmsh(const TextFile& text);

constexpr int dimensions_of(Shape shape) {
  return shape == Shape::line ? 1 : shape <= Shape::quadrilateral ? 2 : 3;
}

/// The faces of the marker called `name`, which is added if it is new.
Cells& faces_of_marker(CellMesh& mesh, std::string_view name);

/// Fails at an element of a `kind` that is no `Shape`, such as "prisms".
[[noreturn]] void refuse_cells(const LineScanner& scanner, std::string_view kind);

}  // namespace scfree::io
